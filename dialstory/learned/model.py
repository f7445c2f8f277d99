"""The speaker model: it follows each candidate through the story, and scores that character against each turn.

A story's turns are then scored together, in rounds, so that each learns from what is believed of the others.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn

from dialstory.learned.inputs import NO_LABEL, Tensors

_WIDTH = 64
_WORD_WIDTH = 24
_AROUND = (-2, -1, 0, 1, 2, 3)  # The tokens that make an event's vector.
_LAYERS, _ROUNDS, _MESSAGES = 2, 4, 8
_WINDOW = 126  # The most tokens that the encoder reads at once. Its time grows faster than they do.
_DROPOUT = 0.3
_CROWD = 4  # About how many candidates a sum over them holds.
_NEVER = -1e4


class SpeakerModel(nn.Module):
    """Without `characters` it reads the turns and the evidence alone, which shows what the mentions add."""

    def __init__(self, encoder: Any, widths: dict[str, int], characters: bool) -> None:
        super().__init__()
        self.encoder, self.characters = encoder, characters
        # False while the encoder is left out, and only its word vectors are read.
        self.in_context = False
        words = encoder.get_input_embeddings().embedding_dim
        self.word = nn.Linear(words, _WORD_WIDTH)
        self.context = nn.Linear(encoder.config.hidden_size, _WIDTH, bias=False)
        nn.init.zeros_(self.context.weight)
        self.event = nn.Linear(len(_AROUND) * _WORD_WIDTH + widths["events"], _WIDTH)
        self.turn = nn.Linear(3 * _WIDTH + _WORD_WIDTH + widths["utterances"], _WIDTH)
        self.evidence = nn.Linear(widths["evidence"], _WIDTH)
        if characters:
            self.role = nn.Linear(widths["roles"], _WIDTH, bias=False)
            self.tracks = nn.ModuleList(_Track() for _ in range(_LAYERS))
            self.character = nn.Linear(3 * _WIDTH, _WIDTH)
        self.pair = nn.Linear(widths["pairs"], _WIDTH // 2)
        self.sides = nn.Linear(_WIDTH, _WIDTH)
        self.messages = nn.Linear(_WIDTH // 2, _MESSAGES)
        self.rounds = nn.ModuleList(_Round() for _ in range(_ROUNDS))
        self.score = nn.Linear(_WIDTH, 1, bias=False)
        nn.init.zeros_(self.score.weight)

    def forward(self, labels: Tensor, **story: Tensor) -> Tensors:
        """The tensors are those of `inputs.batch`."""
        lengths = (story[key].shape[1] for key in ("input_ids", "events", "utterances", "roles"))
        is_token, is_event, is_turn, is_candidate = (
            torch.arange(length, device=size.device) < size[:, None]
            for length, size in zip(lengths, story["sizes"].T, strict=True)
        )
        events, turns = self._read(story, is_token)
        states = self.evidence(story["evidence"]) + turns[:, :, None]
        if self.characters:
            states = states + self._characters(story, events, states, is_event, is_turn, is_candidate)
        weights = self._weights(story["pairs"], turns, is_turn)
        allowed = is_candidate[:, None].repeat(1, is_turn.shape[1], 1)
        allowed[..., 0] = ~story["is_asked"]
        prior = story["evidence"][..., 0] / 2
        scores, losses = prior.masked_fill(~allowed, _NEVER), []
        for one in self.rounds:
            states = one(states, scores.softmax(-1), weights)
            scores = (prior + self.score(states)[..., 0]).masked_fill(~allowed, _NEVER)
            asked = _at(scores, story["places"])
            losses.append(nn.functional.cross_entropy(asked.flatten(0, 1), labels.flatten(), ignore_index=NO_LABEL))
        return {"loss": (torch.stack(losses).mean() + losses[-1]) / 2, "speakers": asked.argmax(-1)}

    def _weights(self, pairs: Tensor, turns: Tensor, is_turn: Tensor) -> Tensor:
        """For each two utterances, what a belief about the second's speaker says of the first's."""
        first, second = self.sides(turns).chunk(2, -1)
        others = is_turn[:, None] & ~torch.eye(is_turn.shape[1], dtype=torch.bool, device=is_turn.device)
        hidden = nn.functional.gelu(self.pair(pairs) + first[:, :, None] + second[:, None])
        return self.messages(hidden) * others[..., None]

    def _read(self, story: Tensors, is_token: Tensor) -> tuple[Tensor, Tensor]:
        """A vector for each event, and for each utterance."""
        vectors = self.encoder.get_input_embeddings()
        known, ids = story["input_ids"].unique(return_inverse=True)
        words = self.word(nn.functional.layer_norm(vectors(known), (vectors.embedding_dim,)))
        words = nn.functional.embedding(ids, words) * is_token[..., None]
        padded = nn.functional.pad(words, (0, 0, -_AROUND[0], _AROUND[-1]))
        around = torch.cat([_at(padded, story["event_tokens"] + step - _AROUND[0]) for step in _AROUND], -1)
        events = self.event(torch.cat([nn.functional.dropout(around, _DROPOUT, self.training), story["events"]], -1))
        start, end = story["turn_tokens"][..., None].unbind(-2)
        places = torch.arange(words.shape[1], device=words.device)
        inside = ((places >= start) & (places <= end)) / (end - start + 1)
        said = events.new_zeros(*inside.shape[:2], _WIDTH)
        if self.in_context:
            tokens = self.context(self._encoded(story["input_ids"], is_token, story["specials"][0]))
            events, said = events + _at(tokens, story["event_tokens"]), inside @ tokens
        edges = _at(events, story["edges"].flatten(1)).unflatten(1, (-1, 2)).flatten(2)
        return events, self.turn(torch.cat([edges, said, inside @ words, story["utterances"]], -1))

    def _encoded(self, input_ids: Tensor, is_token: Tensor, specials: Tensor) -> Tensor:
        """A vector a token. The encoder reads each story in windows of equal length, between its two special tokens."""
        stories = (ids[real] for ids, real in zip(input_ids, is_token, strict=True))
        parts = [part for ids in stories for part in ids.tensor_split(math.ceil(len(ids) / _WINDOW))]
        first, last = specials.split(1)
        windows = nn.utils.rnn.pad_sequence([torch.cat([first, part, last]) for part in parts], batch_first=True)
        sizes = input_ids.new_tensor([len(part) for part in parts])[:, None]
        places = torch.arange(windows.shape[1], device=windows.device)
        states = self.encoder(input_ids=windows, attention_mask=places < sizes + 2).last_hidden_state
        tokens = states.new_zeros(*input_ids.shape, states.shape[-1])
        tokens[is_token] = states[(places > 0) & (places <= sizes)]
        return tokens

    def _characters(
        self, story: Tensors, events: Tensor, states: Tensor, is_event: Tensor, is_turn: Tensor, is_candidate: Tensor
    ) -> Tensor:
        """Each candidate at each utterance: their track at its two ends, and the mean of their mentions."""
        owner = is_candidate.nonzero()[:, 0]  # The story of each track.
        roles = story["roles"][is_candidate]
        tracks = events[owner] + self.role(roles)
        edges = story["edges"][owner]
        known = states.transpose(1, 2)[is_candidate] * is_turn[owner, :, None]
        tracks = tracks.scatter_add(1, edges[..., :1].expand_as(known), known.to(tracks.dtype))
        for layer in self.tracks:
            tracks = layer(tracks, is_event[owner], owner)
        mentions = roles[..., :1]
        pooled = (tracks * mentions).sum(1, keepdim=True) / mentions.sum(1, keepdim=True).clamp(min=1)
        opening, closing = (_at(tracks, edge) for edge in edges.unbind(-1))
        found = self.character(torch.cat([opening, closing, pooled.expand_as(opening)], -1))
        people = found.new_zeros(*is_candidate.shape, *found.shape[1:])
        people[is_candidate] = found
        return people.transpose(1, 2)


class _Track(nn.Module):
    """Reads a story's events both ways, once for each candidate."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.ahead, self.back = (nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True) for _ in range(2))
        self.out, self.rivals = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)

    def forward(self, tracks: Tensor, is_event: Tensor, owner: Tensor) -> Tensor:
        places = torch.arange(is_event.shape[1], device=is_event.device)
        reverse = torch.where(is_event, is_event.sum(1, keepdim=True) - 1 - places, places)
        normed = self.norm(tracks)
        read = torch.cat([self.ahead(normed)[0], _at(self.back(_at(normed, reverse))[0], reverse)], -1)
        everyone = read.new_zeros(int(owner[-1]) + 1, *read.shape[1:]).index_add(0, owner, read) / _CROWD
        return tracks + self.out(read) + self.rivals(everyone).index_select(0, owner)


class _Round(nn.Module):
    """Tells each candidate at each utterance how far they are believed to speak the others, and who the rivals are."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.layers = nn.Sequential(
            nn.Linear(2 * _WIDTH + _MESSAGES + 1, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, states: Tensor, beliefs: Tensor, weights: Tensor) -> Tensor:
        normed = self.norm(states)
        heard = torch.einsum("suvm,svc->sucm", weights, beliefs)
        favourite = (normed * beliefs[..., None]).sum(2, keepdim=True).expand_as(normed)
        return states + self.layers(torch.cat([normed, favourite, heard, beliefs[..., None]], -1))


def _at(vectors: Tensor, places: Tensor) -> Tensor:
    """From each sequence of vectors, those at its places."""
    offsets = torch.arange(len(vectors), device=places.device)[:, None] * vectors.shape[1]
    return vectors.flatten(0, 1).index_select(0, (places + offsets).flatten()).unflatten(0, places.shape)

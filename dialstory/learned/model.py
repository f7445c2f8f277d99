"""The speaker model: an encoder pools each candidate's mentions into a character, and scores it against each turn.

Its score is added to the ranker's, and starts at zero, so training begins from the ranker.
"""

from typing import Any

import torch
from torch import Tensor, nn

from dialstory.learned.inputs import NO_LABEL, Tensors

_WIDTH = 128
_TAG_REACH = 40  # Characters either side of a turn, where its tag stands.
_DISTANCES = 12  # Powers of two, in characters, on each side of a turn.


class SpeakerModel(nn.Module):
    """Without `characters` it reads the turn and the evidence alone, which shows what the mentions add."""

    def __init__(self, encoder: Any, features: int, characters: bool) -> None:
        super().__init__()
        self.encoder, self.characters = encoder, characters
        size = encoder.config.hidden_size
        self.turn = nn.Sequential(nn.Linear(3 * size, _WIDTH), nn.LayerNorm(_WIDTH))
        self.evidence = nn.Linear(features, _WIDTH)
        if characters:
            self.mention = nn.Sequential(nn.Linear(size, _WIDTH), nn.LayerNorm(_WIDTH))
            self.distance = nn.Embedding(2 * _DISTANCES + 1, _WIDTH)
            self.query = nn.Linear(_WIDTH, _WIDTH)
        self.hidden = nn.Linear((4 if characters else 2) * _WIDTH, _WIDTH)
        self.score = nn.Linear(_WIDTH, 1, bias=False)
        nn.init.zeros_(self.score.weight)

    def forward(
        self,
        input_ids: Tensor,  # Story, window, token.
        attention_mask: Tensor,
        token_spans: Tensor,  # Spans are offsets into the story, start and end.
        turn_spans: Tensor,
        mention_spans: Tensor,
        owners: Tensor,  # Story, candidate, mention.
        evidence: Tensor,  # Story, turn, candidate, feature. The first feature is the ranker's log-probability.
        is_candidate: Tensor,
        labels: Tensor,
    ) -> Tensors:
        tokens, token_spans = self._encoded(input_ids, attention_mask), token_spans.flatten(1, 2)
        start, end = turn_spans.unbind(-1)
        places = ((start - _TAG_REACH, start), (start, end), (end, end + _TAG_REACH))
        turns = self.turn(torch.cat([_mean(tokens, token_spans, *place) for place in places], -1))
        weighed = self.evidence(evidence)
        parts = [weighed, weighed * turns[:, :, None]]
        if self.characters:
            mentions = self.mention(_mean(tokens, token_spans, *mention_spans.unbind(-1)))
            people = self._characters(turns, mentions, _distances(turn_spans, mention_spans), owners)
            parts += [people, people * turns[:, :, None]]
        scores = evidence[..., 0] + self.score(nn.functional.gelu(self.hidden(torch.cat(parts, -1))))[..., 0]
        scores = scores.masked_fill(~is_candidate[:, None], -torch.inf)
        loss = nn.functional.cross_entropy(scores.flatten(0, 1), labels.flatten(), ignore_index=NO_LABEL)
        return {"loss": loss, "speakers": scores.argmax(-1)}

    def _encoded(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """A vector a token, with each story's windows end to end."""
        used = attention_mask.any(-1)
        states = self.encoder(input_ids=input_ids[used], attention_mask=attention_mask[used]).last_hidden_state
        tokens = states.new_zeros(*input_ids.shape, states.shape[-1])
        tokens[used] = states
        return tokens.flatten(1, 2)

    def _characters(self, turns: Tensor, mentions: Tensor, distances: Tensor, owners: Tensor) -> Tensor:
        """Each candidate as a weighted mean of their mentions. The turn chooses the weights."""
        placed = mentions[:, None] + self.distance(distances)
        attention = (placed * self.query(turns)[:, :, None]).sum(-1) / _WIDTH**0.5
        weights = torch.where(owners[:, None], attention[:, :, None], -1e4).softmax(-1)
        return weights @ placed


def _mean(tokens: Tensor, token_spans: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """For each span, the mean of the tokens that overlap it."""
    first, last = token_spans[:, None].unbind(-1)
    inside = ((first < end[..., None]) & (last > start[..., None]) & (last > first)).to(tokens.dtype)
    return inside @ tokens / inside.sum(-1, keepdim=True).clamp(min=1)


def _distances(turn_spans: Tensor, mention_spans: Tensor) -> Tensor:
    """For each turn and mention, a class for how far before or after it stands. The middle class is inside."""
    (start, end), (first, last) = turn_spans[:, :, None].unbind(-1), mention_spans[:, None].unbind(-1)
    before, after = ((gap.clamp(min=0) + 1).log2().ceil().clamp(max=_DISTANCES) for gap in (start - last, first - end))
    return (_DISTANCES + after - before).long()

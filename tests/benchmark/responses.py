"""A response property that holds for each of five models, in both languages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Response:
    formula: str
    # The two sides of `leadsto` as Promela conditions.
    trigger: str
    response: str
    # SPIN's hash table size and search depth at the medium size.
    pan_flags: tuple[str, ...]

    def get_declaration(self) -> str:
        return f"\ntemporal Response: {self.formula}\n"

    def get_claim(self) -> str:
        return f"\nltl response {{ [] (({self.trigger}) -> <> ({self.response})) }}\n"


# SPIN's weak fairness is that of processes, and the Promela models have one. So only the property of `gobackn`, whose
# model has a process for each entity if `PROCESSES` is defined, depends on fairness.
RESPONSES = {
    "gobackn": Response(
        "Receiver is Deliver and queued(ack) < K leadsto Receiver is Wait",
        "delivering && acksSize < K",
        "!delivering",
        ("-w25", "-m12000000"),
    ),
    "ring": Response(
        "Node[0] is First leadsto Node[0] is Leader or Node[0] is Follower",
        "node[0].at == First",
        "node[0].at >= Leader",
        ("-w24", "-m10000"),
    ),
    "commit": Response(
        "Coordinator is Collecting leadsto Coordinator is Committed or Coordinator is Aborted",
        "phase == Collecting",
        "phase >= Committed",
        ("-w23", "-m10000"),
    ),
    "mutex": Response(
        "Node[0] is Waiting leadsto Node[0] is Critical",
        "node[0].at == Waiting",
        "node[0].at == Critical",
        ("-w24", "-m12000000"),
    ),
    "coherence": Response(
        "not Home is Idle and not Home.owned leadsto Home is Idle",
        "home != Idle && !owned",
        "home == Idle",
        ("-w23", "-m1000000"),
    ),
}

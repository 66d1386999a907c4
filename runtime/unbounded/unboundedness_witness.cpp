#include "runtime/unbounded/unboundedness_witness.h"

#include <algorithm>

#include "runtime/program/state_inspector.h"

namespace protoreach {
namespace {

bool areEqualUnderMask(const State& mask, QueueAccessor::StateWords left, QueueAccessor::StateWords right) {
  for (std::size_t word = 0; word < mask.size(); ++word) {
    if (((left[word] ^ right[word]) & mask[word]) != 0) return false;
  }
  return true;
}

/// Decides whether a cycle that changes only queues without a capacity can be pumped, that is, repeated indefinitely.
class PumpingChecker {
 public:
  explicit PumpingChecker(CompiledModel& model)
      : model_(model),
        modelInfo_(model.getModelInfo()),
        queueAccessor_(modelInfo_),
        nonQueueMask_(queueAccessor_.buildMaskExcluding(queueAccessor_.getUnlimitedQueues())) {}

  /// A necessary condition for pumping: `after` equals `before` outside the queues, and none of its queues is shorter.
  [[nodiscard]] bool isCovering(QueueAccessor::StateWords before, QueueAccessor::StateWords after) const {
    const auto isShorter = [&](Id queue) {
      return queueAccessor_.getLength(after, queue) < queueAccessor_.getLength(before, queue);
    };
    return areEqualUnderMask(nonQueueMask_, before, after) &&
           std::ranges::none_of(queueAccessor_.getUnlimitedQueues(), isShorter);
  }

  [[nodiscard]] std::vector<Id> findPumpedQueues(const Trace& cycle) {
    if (!isCovering(cycle.states.front(), cycle.states.back())) return {};
    std::vector<Id> pumpedQueues;
    for (const Id queue : queueAccessor_.getUnlimitedQueues()) {
      const std::vector<QueueEntry> before = queueAccessor_.getEntries(cycle.states.front(), queue);
      const std::vector<QueueEntry> after = queueAccessor_.getEntries(cycle.states.back(), queue);
      if (before == after) continue;
      const bool isRepeatable =
          modelInfo_.queues[queue].ordered ? isPeriodic(cycle, queue) : std::ranges::includes(after, before);
      if (!isRepeatable || mayDisableLateTimeout(cycle, queue) || isFlushed(cycle, queue)) return {};
      if (after.size() > before.size()) pumpedQueues.push_back(queue);
    }
    return pumpedQueues;
  }

 private:
  /// Whether every iteration of `cycle` finds the same entries at the head of `queue`: with initial content w, sent
  /// sequence x and consumed sequence r, either r is empty or w x x x ... equals r r r ...
  [[nodiscard]] bool isPeriodic(const Trace& cycle, Id queue) const {
    std::vector<QueueEntry> consumed;
    for (std::size_t step = 0; step < cycle.labels.size(); ++step) {
      const Label& label = modelInfo_.labels[cycle.labels[step]];
      if (label.queue != queue) continue;
      if (label.position > 0 || label.kind == StepKind::Corruption) return false;
      if (!label.duplicate) consumed.push_back(queueAccessor_.getEntry(cycle.states[step], queue, 0));
    }
    if (consumed.empty()) return true;
    // The entries that pass through the queue in one iteration: w followed by x.
    std::vector<QueueEntry> stream = consumed;
    std::ranges::copy(queueAccessor_.getEntries(cycle.states.back(), queue), std::back_inserter(stream));
    const std::size_t initialLength = queueAccessor_.getLength(cycle.states.front(), queue);
    const std::size_t sentCount = stream.size() - initialLength;
    // Two periodic sequences that agree for the sum of their periods are equal (Fine and Wilf).
    for (std::size_t index = 0; index < initialLength + sentCount + consumed.size(); ++index) {
      if (stream[index < initialLength ? index : initialLength + (index - initialLength) % sentCount] !=
          consumed[index % consumed.size()])
        return false;
    }
    return true;
  }

  /// Whether the additional entries in `queue` could disable a late timeout of `cycle` in a later iteration.
  [[nodiscard]] bool mayDisableLateTimeout(const Trace& cycle, Id queue) const {
    for (std::size_t step = 0; step < cycle.labels.size(); ++step) {
      const Label& label = modelInfo_.labels[cycle.labels[step]];
      const MachineInfo& machine = modelInfo_.machines[modelInfo_.instances[label.instance].machine];
      if (label.kind != StepKind::Transition) continue;
      if (machine.transitions[label.transition].trigger != TriggerKind::LateTimeout) continue;
      if (!modelInfo_.channelProperties->queues[queue].headOnly ||
          queueAccessor_.getLength(cycle.states[step], queue) == 0)
        return true;
    }
    return false;
  }

  [[nodiscard]] bool isFlushed(const Trace& cycle, Id queue) {
    if (!modelInfo_.channelProperties->hasFlush) return false;
    if (!inspector_) inspector_.emplace(model_);
    const QueueInfo& queueInfo = modelInfo_.queues[queue];
    const auto connects = [&](Id from, Id to) {
      return queueInfo.receiver == to && queueInfo.sender.value_or(from) == from;
    };
    for (std::size_t step = 0; step < cycle.labels.size(); ++step) {
      const StateDetails stateDetails = inspector_->inspect(cycle.states[step]);
      Id actor = modelInfo_.labels[cycle.labels[step]].instance;
      for (const Annotation& annotation :
           std::ranges::find(stateDetails.steps, cycle.labels[step], &Step::label)->annotations) {
        const AnnotationInfo& annotationInfo = modelInfo_.annotationInfos[annotation.infoId];
        if (annotationInfo.kind == AnnotationKind::RendezvousReceive) actor = annotationInfo.instance;
        if (annotationInfo.kind == AnnotationKind::Flushed &&
            (connects(actor, annotationInfo.instance) || connects(annotationInfo.instance, actor)))
          return true;
      }
    }
    return false;
  }

  CompiledModel& model_;
  const ModelInfo& modelInfo_;
  QueueAccessor queueAccessor_;
  State nonQueueMask_;
  std::optional<StateInspector> inspector_;
};

void addWitness(const UnboundednessWitness& witness, std::vector<ChannelBounds>& channelBounds) {
  for (std::size_t channel = 0; channel < channelBounds.size(); ++channel) {
    const std::vector<Id>& queues = witness.model->getModelInfo().channels[channel].queues;
    if (!channelBounds[channel].witness && std::ranges::contains(queues, witness.queue))
      channelBounds[channel].witness = witness;
  }
}

class WitnessFinder {
 public:
  WitnessFinder(const std::shared_ptr<CompiledModel>& model, const BoundedGraph& graph,
                std::vector<ChannelBounds>& channelBounds, Budget& budget)
      : model_(model),
        graph_(graph),
        channels_(channelBounds),
        budget_(budget),
        queueAccessor_(model->getModelInfo()),
        pumpingChecker_(*model) {
    updateUndecidedQueues();
  }

  /// Visits the edges in breadth-first order, so that witnesses are short.
  void run() {
    auto exitEdge = graph_.exits.begin();
    for (auto state = static_cast<Id>(model_->getModelInfo().initialStates.size());
         state <= graph_.states.size() && !undecidedQueues_.empty() && !budget_.isExhausted(); ++state) {
      const bool isPastLastState = state == graph_.states.size();
      for (; exitEdge != graph_.exits.end() && (isPastLastState || exitEdge->from < graph_.parentEdges[state].from);
           ++exitEdge) {
        checkCyclesEndingWith(*exitEdge, graph_.exitStates.getWords(exitEdge->to));
      }
      if (!isPastLastState) checkCyclesEndingWith(graph_.parentEdges[state], graph_.states.getWords(state));
    }
  }

 private:
  void updateUndecidedQueues() {
    undecidedQueues_.clear();
    for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
      const ChannelInfo& info = model_->getModelInfo().channels[channel];
      if (!info.capacity && !channels_[channel].witness)
        undecidedQueues_.insert(undecidedQueues_.end(), info.queues.begin(), info.queues.end());
    }
  }

  [[nodiscard]] bool lengthensUndecidedQueue(Id start, QueueAccessor::StateWords endState) const {
    return std::ranges::any_of(undecidedQueues_, [&](Id queue) {
      return queueAccessor_.getLength(endState, queue) > queueAccessor_.getLength(graph_.states.getWords(start), queue);
    });
  }

  void checkCyclesEndingWith(const Edge& lastEdge, QueueAccessor::StateWords endState) {
    if (!lengthensUndecidedQueue(lastEdge.from, endState)) return;
    for (Id start = lastEdge.from; budget_.charge(1); start = graph_.parentEdges[start].from) {
      if (pumpingChecker_.isCovering(graph_.states.getWords(start), endState) &&
          lengthensUndecidedQueue(start, endState)) {
        checkCycle(start, lastEdge, endState);
      }
      if (graph_.isInitial(start)) return;
    }
  }

  void checkCycle(Id start, const Edge& lastEdge, QueueAccessor::StateWords endState) {
    Trace cycle = graph_.getPath(start, lastEdge.from);
    cycle.labels.push_back(lastEdge.label);
    cycle.states.emplace_back(endState.begin(), endState.end());
    constexpr std::uint64_t costPerStep = 8;
    budget_.charge(costPerStep * cycle.states.size());
    for (const Id queue : pumpingChecker_.findPumpedQueues(cycle)) {
      addWitness({model_, queue, graph_.getPathFromRoot(start), cycle}, channels_);
      updateUndecidedQueues();
    }
  }

  const std::shared_ptr<CompiledModel>& model_;
  const BoundedGraph& graph_;
  std::vector<ChannelBounds>& channels_;
  Budget& budget_;
  QueueAccessor queueAccessor_;
  PumpingChecker pumpingChecker_;
  /// The queues of the channels that have neither a capacity nor a witness.
  std::vector<Id> undecidedQueues_;
};

}  // namespace

void recordWitnessIfPumpable(const std::shared_ptr<CompiledModel>& model, const Trace& trace, const Trace& cycle,
                             std::vector<ChannelBounds>& channelBounds) {
  if (!model->getModelInfo().channelProperties) return;
  for (const Id queue : PumpingChecker(*model).findPumpedQueues(cycle))
    addWitness({model, queue, trace, cycle}, channelBounds);
}

void findUnboundednessWitnesses(const std::shared_ptr<CompiledModel>& model, const BoundedGraph& graph,
                                std::vector<ChannelBounds>& channelBounds, Budget& budget) {
  WitnessFinder(model, graph, channelBounds, budget).run();
}

}  // namespace protoreach

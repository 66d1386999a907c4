#include "tests/reference/system.h"

#include <algorithm>
#include <stdexcept>

namespace protoreach::reference {
namespace {

void serialize(const std::vector<Value>& values, std::string& text) {
  for (const Value& value : values) {
    text += value.none ? "n" : std::to_string(value.number);
    if (!value.items.empty()) {
      text += '(';
      serialize(value.items, text);
      text += ')';
    }
    text += ',';
  }
}

}  // namespace

std::string serializeValues(const std::vector<Value>& values) {
  std::string text;
  serialize(values, text);
  return text;
}

std::string serializeEntry(const Entry& entry) {
  return std::to_string(entry.message) + '<' + std::to_string(entry.sender) + ':' + serializeValues(entry.fields) + ';';
}

std::string serializeActor(const ActorState& actor) {
  std::string key = std::to_string(actor.state) + ':' + serializeValues(actor.variables);
  for (const std::vector<TimerState>& elements : actor.timers) {
    for (const TimerState& timer : elements)
      key += timer ? std::to_string(timer->earliest) + '.' + std::to_string(timer->latest) + ',' : "s,";
  }
  for (const ActorState& configuration : actor.configurations) key += '{' + serializeActor(configuration) + '}';
  return key;
}

System::System(const model::Model& source, std::uint64_t queueBound) : model(source), bound(queueBound) {
  for (Id machine = 0; machine < model.machines.size(); ++machine) {
    const model::TypeRef& index = model.machines[machine].index;
    for (std::int64_t self = index ? index->low : 0; self <= (index ? index->high : 0); ++self) {
      actors.push_back({machine, self});
    }
  }
  for (Id id = 0; id < model.channels.size(); ++id) {
    const model::Channel& channel = model.channels[id];
    std::vector<std::size_t> senders;
    for (const Id machine : channel.senders) std::ranges::copy(getInstances(machine), std::back_inserter(senders));
    for (const std::size_t receiver : getInstances(channel.receiver)) {
      if (channel.shared) {
        queues.push_back({id, receiver, senders});
        continue;
      }
      for (const std::size_t sender : senders) queues.push_back({id, receiver, {sender}});
    }
  }
}

const model::Machine& System::getMachine(std::size_t actor) const { return model.machines[actors[actor].machine]; }

const model::Channel& System::getChannel(std::size_t queue) const { return model.channels[queues[queue].channel]; }

std::vector<std::size_t> System::getInstances(Id machine) const {
  std::vector<std::size_t> instances;
  for (std::size_t actor = 0; actor < actors.size(); ++actor) {
    if (actors[actor].machine == machine) instances.push_back(actor);
  }
  return instances;
}

std::size_t System::findInstance(Id machine, std::int64_t index) const {
  for (std::size_t actor = 0; actor < actors.size(); ++actor) {
    if (actors[actor].machine == machine && actors[actor].index == index) return actor;
  }
  throw RuntimeError{};
}

std::size_t System::findQueue(Id channel, std::size_t sender, std::size_t receiver) const {
  for (std::size_t id = 0; id < queues.size(); ++id) {
    const Queue& queue = queues[id];
    if (queue.channel == channel && queue.receiver == receiver && containsItem(queue.senders, sender)) return id;
  }
  throw std::logic_error("the model sends on a channel that does not connect the two instances");
}

std::vector<ActorState> System::getInitialActorStates(std::size_t actor) const {
  const model::Machine& machine = getMachine(actor);
  const std::int64_t instanceIndex = machine.index ? actors[actor].index - machine.index->low : 0;
  std::vector<ActorState> states(1);
  for (const model::Timer& timer : machine.timers) {
    states[0].timers.emplace_back(timer.index ? timer.index->count() : 1,
                                  timer.initial.empty() ? TimerState() : timer.initial.at(instanceIndex));
  }
  for (const model::Variable& variable : machine.variables) {
    const std::vector<Value> choices = variable.initialChoices.empty() ? std::vector{variable.initial.at(instanceIndex)}
                                                                       : variable.initialChoices.at(instanceIndex);
    std::vector<ActorState> extended;
    for (const ActorState& state : states) {
      for (const Value& value : choices) extended.emplace_back(state).variables.push_back(value);
    }
    states = std::move(extended);
  }
  return states;
}

std::string System::serializeState(const GlobalState& state) const {
  std::string key;
  for (const ActorState& actor : state.actors) key += serializeActor(actor);
  for (std::size_t queue = 0; queue < queues.size(); ++queue) {
    std::vector<std::string> entries;
    for (const Entry& entry : state.queues[queue])
      entries.push_back(std::to_string(entry.age) + '@' + serializeEntry(entry));
    if (getChannel(queue).ordering != model::Ordering::Fifo) std::ranges::sort(entries);
    for (const std::string& entry : entries) key += entry;
    key += '|';
  }
  for (const std::int64_t count : state.faults) key += std::to_string(count) + ',';
  return key;
}

}  // namespace protoreach::reference

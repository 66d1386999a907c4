#include <map>
#include <string_view>
#include <vector>

#include "tests/generator/context.h"
#include "tests/generator/generator.h"

namespace protoreach::generator {
namespace {

/// A context-free grammar in which `$` and a letter is a nonterminal, and `#` is a number that is unique to one
/// expansion. The first production of each nonterminal leads to a finite text.
const std::map<char, std::vector<std::string_view>>& getProductions() {
  static const std::map<char, std::vector<std::string_view>> productions{
      // A number within 0..2, unless its evaluation fails.
      {'N',
       {"n", "0", "1", "2", "size(ids)", "min($S + {2})", "max($S)", "(sum($S + {1}) % 3)", "(sum(counts) % 3)",
        "(sum([x# in $S: x# * $N]) % 3)", "(let x# = $N: (x# + x# + $N) % 3)", "(if body is Ping then 0 else body.key)",
        "max({counts[x#] for x# in Id})", "body.key"}},
      {'S',
       {"numbers", "{$N}", "{0, 2}", "(numbers - {$N})", "{(x# + $N) % 3 for x# in $S}",
        "{(x# * y#) % 3 for x#, y# in numbers when x# != y# or $B}", "{x#.term for x# in votes}"}},
      {'B',
       {"n > 0", "true", "$N <= $N", "not ($B)", "$N in $S", "body is Get", "body is Put(_, true)", "$U == body",
        "$V in votes", "(forall x#, y# in ids: x# == y#)", "(exists x# in votes: x#.granted)", "self in ids"}},
      {'U', {"body", "Ping", "Get($N % 2)", "Put($N % 2, $B)"}},
      {'V', {"Vote(term: 0, granted: true)", "Vote(term: $N % 2, granted: $B)"}},
      // A statement, and a statement that only a transition may contain.
      {'A',
       {"n = $N", "n = $N", "if n < 2 { n += 1 }", "numbers -= $S", "numbers = $S", "votes = {$V}", "votes -= {$V}",
        "body = $U", "counts[self] = $N", "if $B { return }", "if $B { $A  if $B { return } } else { $A }",
        "for x# in ids { counts[x#] = 0 }", "if $B { goto $Q }", "!data($U) to Node[*]"}},
      {'C',
       {"$A", "$A", "update()", "n = choose($S + {0})", "n = choose(0..n)",
        "if ids != {} { let x# = choose(ids)  ids -= {x#} }", "let x# = choose(Id)  ids += {x#}",
        "if $B { body = choose({Ping, $U}) }"}},
      {'Q', {"First", "Second"}},
      {'T',
       {"tau when $B -> $Q { $C }", "may tau when $B { $C  $C }", "!data($U) to Node[*] when $B -> $Q",
        "!ping to Hub[$N % 2, $B] -> $Q { $C }", "?data(Get(x#)) -> $Q { n = x#  $C }",
        "?data(Put(x#, y#)) when y# or x# == 0 { $C }", "?data(x#) from Node[y#] { body = x#  ids += {y#} }",
        "?pong from Hub[_, true] -> $Q", "?pong from Hub[x#, _] { n = x# }",
        "for x# in Vote: may tau when $B { votes = {x#} }"}},
      {'E', {"", "", "", "else $T", "else -> $Q { $C }"}},
      {'O',
       {"capacity 1", "capacity 2", "capacity 1, dropping", "capacity 1, lossy", "capacity 2, unordered",
        "capacity 2, shared"}},
      {'I', {"symmetric 2", "symmetric 2", "0..1"}},
      {'P',
       {"", "", "invariant P#: forall x in Id: Node[x].n' >= Node[x].n or Node[x]' is First",
        "invariant P#: queued(data(Put(1, _))) < 2", "invariant P#: sum([x in Id: getLoad(x, 1)]) < 5",
        "reachable P#: exists x in Id: queued(data(Get(Node[x].n))) > 0",
        "progress P# for x in Id: getLoad(x, getLoad(x, 0)) < 4"}},
  };
  return productions;
}

constexpr std::string_view specificationTemplate = R"(protocol DerivedForms
type Id = $I
enum Body { Ping, Get(key: 0..1), Put(key: 0..1, value: bool) }
record Vote { term: 0..1, granted: bool }
message data(body: Body), ping, pong
channel Node -> Node: data with $O
channel Node <-> Hub: ping, pong with capacity 1
entity Node[Id] {
  var n: 0..2
  var numbers: set<0..2> = {1}
  var ids: set<Id>
  var counts: array<Id, 0..2>
  var votes: set<Vote>
  var body: Body = Get(1)
  action update() { $A  $A }
  final state First {
    $T
    $T
    $E
  }
  final state Second {
    $T
    $E
  }
  states * { ignore * }
}
entity Hub[row: 0..1, isActive: bool] {
  final state Serve { ?ping from Node[i] { if self.isActive or self.row == 0 { !pong to Node[i] } } }
}
fun getLoad(i: Id, base: int): int = base + Node[i].n
$P
$P
)";

class GrammarExpander {
 public:
  explicit GrammarExpander(std::uint64_t seed) : random_(seed) {}

  std::string expandText(std::string_view text, int depth) {
    constexpr int maxDepth = 5;
    const std::string suffix = std::to_string(expansionCount_++);
    std::string result;
    for (std::size_t index = 0; index < text.size(); ++index) {
      if (text[index] == '#') {
        result += suffix;
      } else if (text[index] == '$') {
        const auto& productions = getProductions().at(text[++index]);
        result += expandText(depth < maxDepth ? random_.pick(productions) : productions.front(), depth + 1);
      } else {
        result += text[index];
      }
    }
    return result;
  }

 private:
  Random random_;
  int expansionCount_ = 0;
};

}  // namespace

std::string generateDerivedForms(std::uint64_t seed, std::uint64_t attempt) {
  return GrammarExpander(seed * 1'000'003 + attempt).expandText(specificationTemplate, 0);
}

}  // namespace protoreach::generator

#pragma once

#include <ProtocolParser.h>

#include "compiler/syntax/lexer/token.h"

namespace protoreach::syntax {

/// Reclassifies the current token of `parser` as a contextual keyword, if it spells one that is among `viableTypes` and
/// the tokens after it do not show it to be a name. No such word is reserved, and the lexer does not know them.
void reclassifyKeyword(antlr4::Parser& parser, const Tokens& tokens, const antlr4::misc::IntervalSet& viableTypes);

/// Returns the token type of the contextual keyword that `token` spells, or 0.
[[nodiscard]] std::size_t findKeywordType(const Token& token);

}  // namespace protoreach::syntax

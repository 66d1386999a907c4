protoreach_library(
  syntax
  SOURCES lexer/brace_balancer.cpp
          lexer/invalid_tokens.cpp
          lexer/lexer.cpp
          parse.cpp
          parser/contextual_keywords.cpp
          parser/error_recovery.cpp
          parser/parse_errors.cpp
          parser/parser.cpp
          parser/precedence.cpp
          tree.cpp
  USES protoreach_diagnostics)
target_link_libraries(protoreach_syntax PRIVATE protoreach_grammar)

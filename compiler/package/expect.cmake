# Runs the command CHECK, and fails unless its exit status stands for the verdict EXPECT. CTest's own WILL_FAIL would take
# a syntax error for a violation.
execute_process(COMMAND ${CHECK} RESULT_VARIABLE outcome)
if(outcome MATCHES "^[0-3]$")
  set(verdicts verified violated error incomplete)
  list(GET verdicts ${outcome} outcome)
endif()
if(NOT outcome STREQUAL EXPECT)
  message(FATAL_ERROR "expected the verdict `${EXPECT}`, but got `${outcome}`")
endif()

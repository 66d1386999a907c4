protoreach_test(examples SOURCES gallery_test.cpp tutorial_test.cpp USES protoreach_spin)

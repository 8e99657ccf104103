# A stand-in with the shape that `spirvet export --cts` looks for. The test reads its two lists.
set(MODULE_NAME MOCK)

set(${MODULE_NAME}_SOURCES
  main.cpp
  test_own.cpp
)

#include "tests/support/leaks.hpp"

namespace {
bool areLeaksExpected = false;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer calls it at exit.
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() { return areLeaksExpected; }

void tuff::test::expectLeaks() { areLeaksExpected = true; }

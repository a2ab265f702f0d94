#pragma once

namespace tuff::test {

/// Tells LeakSanitizer, if it is there, that this process leaves memory behind on purpose.
void expectLeaks();

}  // namespace tuff::test

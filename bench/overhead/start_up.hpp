#pragma once

#include <string_view>

namespace bench {

/// The option with which the start-up rows run this program again, as a new application.
constexpr const char* startUpOption = "start-up";

/// Does the new application's work, with the "tiny" program or the "large" one, and prints what it cost.
void startUp(std::string_view program);

}  // namespace bench

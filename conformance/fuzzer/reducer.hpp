#pragma once

#include <functional>
#include <string>

namespace tuff::differential {

/// Removes statements, blocks and the braces round blocks from a random kernel, for as long as it `stillFails`.
std::string reduce(const std::string& source, const std::function<bool(const std::string&)>& stillFails);

}  // namespace tuff::differential

// The address spaces of the spir64 target.
#pragma once

namespace tuff::address_space {

constexpr unsigned Private = 0;
constexpr unsigned Global = 1;
constexpr unsigned Constant = 2;
constexpr unsigned Local = 3;
constexpr unsigned Generic = 4;

}  // namespace tuff::address_space

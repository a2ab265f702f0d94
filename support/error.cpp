#include "support/error.hpp"

namespace tuff {

void throwError(cl_int code, fmt::string_view reason, fmt::format_args arguments) {
  throw Error(code, fmt::vformat(reason, arguments));
}

}  // namespace tuff

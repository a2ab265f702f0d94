#pragma once

#include <span>
#include <string>

#include "compiler/client/printf_record.hpp"

namespace tuff {

/// Appends what one call prints, whatever the host's locale and rounding mode. A conversion that is malformed, lacks
/// an argument, has one of the wrong kind, or has a width or precision above 4096 is copied as it stands.
void appendPrintfText(std::string& text, const PrintfCall& call);

/// What all the calls in a launch's printf buffer print. `buffer` starts with its PrintfHeader.
std::string printfText(ByteView buffer, std::span<const std::string> strings);

}  // namespace tuff

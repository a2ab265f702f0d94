// Well-formed input for each parser, from which the fuzzer starts.
#pragma once

#include "compiler/client/container.hpp"
#include "compiler/client/protocol.hpp"

namespace tuff::samples {

constexpr std::string_view compileOptions =
    R"(-D N=1 -DC='a' -I "a b" '-Ux' -DS=\"s\" -cl-std=cl3.0 -Werror -cl-fast-relaxed-math -x spir -O2 -g)";
constexpr std::string_view linkOptions = "-create-library -enable-link-options -cl-no-signed-zeros -g";
constexpr std::string_view printfFormat = "%-+8.3hhd %#010.2v4hla%% %5.2s %le %v16hhx %p %c";

Bytes spirv();
Bytes printfBuffer();
Container container();
SourceRequest sourceRequest();
CodeRequest codeRequest();
BuildReply buildReply();

}  // namespace tuff::samples

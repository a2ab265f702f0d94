#pragma once

#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <string>

#include "compiler/client/compiler.hpp"

namespace tuff::test {

/// A new folder, removed with all in it when the process ends.
std::string scratchFolder();

void writeFile(const std::string& path, std::string_view content);
std::string readFile(const std::string& path);

bool contains(std::string_view text, std::string_view part);

/// The code of the Error that `action` throws, or CL_SUCCESS.
cl_int errorOf(const std::function<void()>& action);

/// Builds through the client, and so in a server and with this process's own cache.
BuildResult build(std::string_view source, std::string_view options = "", BuildGoal goal = BuildGoal::Executable);
/// The binary of a build that must succeed with an empty log.
SharedBinary built(const BuildResult& result);
/// The log of a build that must fail.
std::string failure(const BuildResult& result);

/// A kernel whose required work-group size is `expression`, so that its value shows in the reflection.
std::string kernelOfSize(std::string_view expression);
uint64_t sizeIn(const BuildResult& result);

}  // namespace tuff::test

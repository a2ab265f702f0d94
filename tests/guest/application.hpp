// Each test plays an application, in a process of its own that has not yet loaded the driver.
#pragma once

#include <filesystem>
#include <functional>

#include "tests/support/test_device.hpp"

namespace tuff::test {

/// Runs `body` in a child process, which must then leave through exit() within a minute. Only REQUIRE and FAIL carry
/// a failure out of the child, and only from its main thread.
void inChild(const std::function<void()>& body);

/// Passes at once. For a child of a process that has used lavapipe, whose exit handler would wait for the parent's
/// threads.
[[noreturn]] void leaveWithoutExitHandlers();

/// Like `inChild`, with a new folder that holds the cache.
void asApplication(const std::function<void()>& body);
const std::filesystem::path& applicationFolder();

/// Builds a program that differs for each `salt`, runs it on one work-item and on many, and checks the results.
void buildAndRun(const TestDevice& device, cl_uint salt);
void buildAndRunOnEveryDevice(cl_uint salt);

/// A kernel `k` that adds one to each word of its buffer.
constexpr const char* incrementSource = "kernel void k(global uint* words) { words[get_global_id(0)] += 1; }";

void setBuffer(cl_kernel kernel, cl_uint index, cl_mem buffer);
cl_int launch(cl_command_queue queue, cl_kernel kernel, size_t size, std::span<const cl_event> after = {},
              cl_event* done = nullptr);

/// The numbers in a folder such as /proc/self/fd.
std::vector<int> numbersIn(const char* folder);

}  // namespace tuff::test

#pragma once

namespace tuff {

/// The value of an environment variable, or null if it is unset or empty, or if the process has gained privileges.
const char* setting(const char* name);

/// Whether the variable has a value other than 0.
bool isSwitchedOn(const char* name);

/// TUFF_CHECK: kernels on the CPU are checked for faults as they run.
bool checkingIsOn();

}  // namespace tuff

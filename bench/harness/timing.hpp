#pragma once

#include <functional>
#include <vector>

namespace bench {

double secondsOf(const std::function<void()>& work);

/// The lower quartile: other load on the machine only ever adds time, and a minimum rewards luck.
double typical(std::vector<double> samples);

/// The typical time of `work` once it has stopped getting faster. Warming up goes on for as long as the last
/// `warmUpSeconds` brought an improvement, since a platform may compile better code in the background.
double steadySeconds(const std::function<void()>& work, double warmUpSeconds, double measureSeconds);

}  // namespace bench

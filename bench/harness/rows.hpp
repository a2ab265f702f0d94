#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/harness/job.hpp"

namespace bench {

struct Settings {
  double warmUpSeconds = 0.3;
  double measureSeconds = 0.2;
  bool checkOnly = false;  ///< Small problems, checked and not timed.
};

/// Lower is better.
struct Figure {
  double value;
  const char* unit;
};

struct Row {
  std::string name;  ///< GROUP/NAME; each group has a geometric mean of its own.
  std::function<Figure(const Settings&)> measure;
  std::string file;                  ///< Of a row that times a job: its kernels, relative to bench/.
  std::function<void(Job&)> define;  ///< Of a row that times a job: fills it in.
};

std::vector<Row>& allRows();

/// The text of a file, given relative to bench/.
std::string readSource(const std::string& file);

struct JobRow {
  std::string name;
  std::function<void(Job&)> define;
};

/// As a global, adds rows that time jobs whose kernels are in `file`. Their group is the file's folder. Rows
/// without kernels of their own name only the folder.
struct JobRows {
  JobRows(const std::string& file, const std::vector<JobRow>& rows);
};

}  // namespace bench

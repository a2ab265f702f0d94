#include "bench/harness/rows.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "bench/harness/session.hpp"
#include "bench/harness/timing.hpp"

namespace bench {
namespace {

/// Never destroyed: some platforms have shut down before static destructors run.
Session& sharedSession() {
  static Session& session = *new Session;
  return session;
}

Figure measureJob(const std::string& file, const JobRow& row, const Settings& settings) {
  Job job(sharedSession(), file.ends_with("/") ? "" : readSource(file), settings.checkOnly);
  row.define(job);
  job.prepare();
  job.verify();
  if (settings.checkOnly) return {0, "checked"};
  const double seconds = steadySeconds([&] { job.run(); }, settings.warmUpSeconds, settings.measureSeconds);
  job.verify();  // A platform may have recompiled the kernels by now.
  return {seconds * 1e6 / job.operations(), "us"};
}

}  // namespace

std::vector<Row>& allRows() {
  static std::vector<Row> rows;
  return rows;
}

std::string readSource(const std::string& file) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../bench/sources" / file;
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) throw std::runtime_error("cannot read " + path.string());
  return text.str();
}

JobRows::JobRows(const std::string& file, const std::vector<JobRow>& rows) {
  const std::string group = file.substr(0, file.find('/') + 1);
  for (const JobRow& row : rows) {
    const auto measure = [file, row](const Settings& settings) { return measureJob(file, row, settings); };
    allRows().push_back({group + row.name, measure, file, row.define});
  }
}

}  // namespace bench

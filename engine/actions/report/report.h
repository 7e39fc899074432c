#pragma once

#include "engine/study/study.h"

#include <functional>

namespace tw::analysis {

struct ReportScope {
    /// Task ids; empty for all.
    std::vector<std::string> tasks;
    /// Which trials the counts, the plots and the failures are of. It is given no details.
    std::function<bool(const Trial&)> includes = [](const Trial&) { return true; };
    /// Which winners the verdicts are of.
    std::function<bool(const RunConditions&)> includesPlace = [](const RunConditions&) { return true; };
    /// What was left out, in words for the reader.
    std::string filterText;
};

struct Report {
    /// One page that has no script and loads nothing.
    std::string html;
    /// The ids of the trials that it covers, in rising order.
    std::vector<std::int64_t> trials;
};

Report reportOf(const Study& study, const ReportScope& scope = {});

} // namespace tw::analysis

#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tw {

/// A worker's whole main: answers each request with what `handle` returns, until the parent hangs up or dies, which
/// ends this process and all that it started, even in the middle of a job. Whatever the process prints goes to the
/// job's log. An exception from `handle` is logged and ends the worker. Returns the exit status.
int serveJobs(const std::function<std::string(std::string_view request)>& handle);

} // namespace tw

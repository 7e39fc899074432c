#pragma once

#include "engine/runner/notes.h"
#include "engine/trial/messages/serve.h"

#include <mutex>

namespace tw {

/// The measuring child's side of a request.
class SupervisorLine {
public:
    explicit SupervisorLine(WorkerChannel& channel) : channel_(channel) {}

    /// These two may be called on any thread.
    void tell(const Note& note);
    [[noreturn]] void refuse(const Refusal& refusal);

    /// An operator's Expectation; or what an earlier child had the supervisor keep for an own kernel, empty if none
    /// did.
    std::string fetchResults(int draw = 0);
    void keepResults(int draw, std::string_view results);

    /// After the reference has run in the midst of a step: tells of that step again.
    void returnToCandidate() { tell(ofCandidate_); }

private:
    WorkerChannel& channel_;
    std::mutex speaking_;
    NextStep ofCandidate_;
};

} // namespace tw

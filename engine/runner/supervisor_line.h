#pragma once

#include "engine/runner/notes.h"
#include "engine/runner/reference.h"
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

    Expectation fetchExpectation(const Operator& op);

    /// What an earlier child had the supervisor keep for this request's own kernel. Empty if none did.
    std::string fetchResults(int draw);
    void keepResults(int draw, std::string_view results);

    /// After the reference has run in the midst of a step: tells that step's Progress again.
    void returnToCandidate();

private:
    std::vector<float> receiveFloats(std::size_t count);

    WorkerChannel& channel_;
    std::mutex speaking_;
    Progress ofCandidate_;
};

} // namespace tw

#pragma once

#include "engine/measure/notes.h"
#include "engine/measure/reference.h"
#include "engine/protocol/serve.h"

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
    std::string fetchResults();
    void keepResults(std::string_view results);

private:
    std::vector<float> receiveFloats(std::size_t count);

    WorkerChannel& channel_;
    std::mutex speaking_;
};

} // namespace tw

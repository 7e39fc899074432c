#pragma once

#include "engine/protocol/wire.h"

#include <variant>

// What the measuring child tells its supervisor during a request.
namespace tw {

/// Comes before each step that runs a module's code, so that a crash or a timeout can be laid at its door.
struct Progress {
    Phase phase = Phase::Load;
    int moduleIndex = 0;
};

/// Answered with a ReferenceHeader, then the outputs' bytes in as many notes as they need.
struct NeedReference {};

/// Ends the request. It is thrown within the child, too.
struct Refusal {
    Status status = Status::WrongResult;
    std::string message;
    double error = 0;
    double tolerance = 0;
};

using Note = std::variant<Progress, NeedReference, Refusal>;

struct ReferenceHeader {
    int seed = 0;
    double tolerance = 0;
    bool mirrored = false;
};

void fields(auto& wire, Progress& progress) {
    wire(progress.phase, progress.moduleIndex);
}

void fields(auto& /*wire*/, NeedReference& /*need*/) {}

void fields(auto& wire, Refusal& refusal) {
    wire(refusal.status, refusal.message, refusal.error, refusal.tolerance);
}

void fields(auto& wire, ReferenceHeader& header) {
    wire(header.seed, header.tolerance, header.mirrored);
}

} // namespace tw

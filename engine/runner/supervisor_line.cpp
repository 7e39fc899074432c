#include "engine/runner/supervisor_line.h"

#include <cstdio>
#include <cstdlib>

namespace tw {

void SupervisorLine::tell(const Note& note) {
    const std::string bytes = toWire(note);
    const std::lock_guard lock(speaking_);
    if (const auto* step = std::get_if<NextStep>(&note); step != nullptr && !step->reference) {
        ofCandidate_ = *step;
    }
    channel_.send(FrameKind::Note, bytes);
}

void SupervisorLine::refuse(const Refusal& refusal) {
    // Several of a kernel's threads may fault at once. The first speaks for all.
    speaking_.lock();
    std::fflush(stdout);
    channel_.send(FrameKind::Note, toWire(Note(refusal)));
    std::_Exit(1);
}

std::string SupervisorLine::fetchResults(int draw) {
    tell(NeedReference{draw});
    const auto size = fromWire<std::uint64_t>(channel_.receive().payload);
    std::string results;
    results.reserve(size);
    while (results.size() < size) {
        results += channel_.receive().payload;
    }
    return results;
}

void SupervisorLine::keepResults(int draw, std::string_view results) {
    for (std::size_t offset = 0; offset < results.size(); offset += pieceBytes) {
        tell(
            ResultsPiece{draw, std::string(results.substr(offset, pieceBytes)), offset + pieceBytes >= results.size()});
    }
}

} // namespace tw

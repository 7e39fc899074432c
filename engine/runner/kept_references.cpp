#include "engine/runner/kept_references.h"

#include <utility>

namespace tw {
namespace {

void sendInPieces(std::string_view bytes, BlockingWorker& child) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += pieceBytes) {
        child.send(FrameKind::Note, bytes.substr(offset, pieceBytes));
    }
}

} // namespace

void KeptReferences::send(const Operator& op, BlockingWorker& child) {
    const Expectation& expectation = expectations_.get(specOf(op), 2 * outputOf(op).elements() * sizeof(float), [&] {
        return std::make_unique<Expectation>(expectationFor(op));
    });
    child.send(FrameKind::Note,
               toWire(ReferenceHeader{expectation.seed, expectation.tolerance, !expectation.mirroredOutput.empty()}));
    for (const std::vector<float>* output : {&expectation.output, &expectation.mirroredOutput}) {
        sendInPieces({reinterpret_cast<const char*>(output->data()), output->size() * sizeof(float)}, child);
    }
}

void KeptReferences::send(const std::string& key, int draw, BlockingWorker& child) {
    arriving_.clear();
    if (std::exchange(resultsKey_, key) != key) {
        results_.clear();
    }
    child.send(FrameKind::Note, toWire(std::uint64_t{results_[draw].size()}));
    sendInPieces(results_[draw], child);
}

void KeptReferences::keep(const ResultsPiece& piece) {
    arriving_ += piece.bytes;
    if (piece.last) {
        results_[piece.draw] = std::exchange(arriving_, {});
    }
}

} // namespace tw

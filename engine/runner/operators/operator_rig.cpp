#include "engine/runner/operators/operator_rig.h"

#include "engine/base/platform/cpu.h"
#include "engine/runner/stopwatch.h"

#include <algorithm>
#include <cstring>

namespace tw {
namespace {

constexpr std::size_t bufferAlignment = 64;

std::size_t cacheBytes() {
    static const std::size_t bytes = privateCacheBytes();
    return bytes;
}

/// Fletcher's sums over whole words, since a real hash of large weights would take longer than the kernel.
std::uint64_t checksumOf(std::span<const std::byte> bytes) {
    std::uint64_t sum = 0;
    std::uint64_t sumOfSums = 0;
    // A buffer's last word may reach into its margin, which is there and does not change.
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof sum) {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes[offset], sizeof word);
        sum += word;
        sumOfSums += sum;
    }
    return sum ^ (sumOfSums * 0x9e3779b97f4a7c15);
}

std::vector<const void*> addressesOf(const std::vector<Buffer>& buffers) {
    return transformed(buffers, [](const Buffer& buffer) -> const void* { return buffer.bytes().data(); });
}

/// Brings one of several equal parts into this core's cache, as if it had just computed them.
void rewritePart(std::span<std::byte> bytes, std::size_t part, std::size_t parts) {
    volatile std::byte* const first = bytes.data();
    for (std::size_t at = bytes.size() * part / parts; at < bytes.size() * (part + 1) / parts; at += bufferAlignment) {
        const std::byte value = first[at];
        first[at] = value;
    }
}

} // namespace

OperatorRig::OperatorRig(KernelMemory& memory, Tensors& tensors, int threads, int rotation, CacheMode cache)
    : memory_(memory), tensors_(tensors), threads_(std::in_place, threads, rotation), cache_(cache),
      inputs_(addressesOf(tensors.inputs)) {
    memory_.packedCopies.resize(0, bufferAlignment);
    buffers_ = {&tensors.output, &memory_.scratch, &memory_.packed, &memory_.packedCopies};
    for (const std::vector<Buffer>* group : {&tensors.inputs, &tensors.constants}) {
        for (const Buffer& buffer : *group) {
            buffers_.push_back(&buffer);
        }
    }
}

void OperatorRig::makeRoomFor(const Kernel& kernel) {
    kernel_ = &kernel;
    memory_.packed.resize(kernel.packedBytes, bufferAlignment);
    memory_.scratch.resize(kernel.scratchBytes, bufferAlignment);
    memory_.scratch.fillWithPoison();
    weights_ = {memory_.packed.bytes().data()};
    nextWeights_ = 0;
}

void OperatorRig::load(const KernelModule& module) {
    makeRoomFor(kernels_.emplace_back(module));
    memory_.packed.fillWithPoison();
    kernel_->pack(addressesOf(tensors_.constants).data(), memory_.packed.bytes().data());
    checkSurroundings();
    tensors_.checkConstants();
    packedChecksum_ = checksumOf(memory_.packed.bytes());
    tensors_.reset(true);
}

void OperatorRig::select(int index) {
    makeRoomFor(kernels_[index]);
    std::ranges::copy(asides_[index], memory_.packed.bytes().begin());
    packedChecksum_ = checksumOf(memory_.packed.bytes());
    prepareForTiming();
}

void OperatorRig::prepareForTiming() {
    if (cache_ == CacheMode::ColdWeights && kernel_->packedBytes > 0) {
        copyWeightsAround();
    }
    tensors_.reset(false);
}

void OperatorRig::settle() {
    if (cache_ == CacheMode::Flush || cache_ == CacheMode::WeightsInMemory || kernel_->packedBytes <= cacheBytes()) {
        return;
    }
    double spent = 0;
    for (int call = 0; call < settlingCalls && spent < settlingSeconds; ++call) {
        spent += timeCalls(1);
    }
}

// Calls go round copies of the weights that together overflow the cores' own caches. Unlike evicting before each call,
// this needs no pause between calls, so it works for the shortest kernels too.
void OperatorRig::copyWeightsAround() {
    const std::size_t stride = (kernel_->packedBytes + bufferAlignment - 1) / bufferAlignment * bufferAlignment;
    const std::size_t copies =
        3 * cacheBytes() * std::min<std::size_t>(threads_->count(), usableCores().size()) / stride;
    memory_.packedCopies.resize(copies * stride, bufferAlignment);
    weights_.clear();
    for (std::size_t copy = 0; copy < copies; ++copy) {
        std::byte* place = &memory_.packedCopies.bytes()[copy * stride];
        std::ranges::copy(memory_.packed.bytes(), place);
        weights_.push_back(place);
    }
    weights_.push_back(memory_.packed.bytes().data());
    nextWeights_ = 0;
}

void OperatorRig::flushArguments() const {
    for (const Buffer& input : std::span(tensors_.inputs).subspan(1)) {
        flushFromCaches(input.bytes());
    }
    flushFromCaches(memory_.packed.bytes());
    flushFromCaches(tensors_.output.bytes());
}

// In a model, the threads have just written the inputs, each its own rows, and are awake. A kernel that divides its
// work in another way pays for fetching those rows from other cores, and for the output that its readers must fetch.
void OperatorRig::handOverTensors() const {
    if (threads_->count() == 1) {
        return;
    }
    threads_->runOnEach([this](int thread) {
        rewritePart(tensors_.output.bytes(), thread, threads_->count());
        for (const Buffer& input : tensors_.inputs) {
            rewritePart(input.bytes(), thread, threads_->count());
        }
    });
}

double OperatorRig::makeCalls(int calls) {
    return withoutSleep([&] { return callInARow(calls); });
}

double OperatorRig::callInARow(int calls) {
    if (cache_ == CacheMode::WeightsInMemory && calls > 1) {
        double seconds = 0;
        for (int call = 0; call < calls; ++call) {
            seconds += callInARow(1);
        }
        return seconds;
    }
    if (cache_ == CacheMode::Flush) {
        flushArguments();
    } else if (cache_ == CacheMode::WeightsInMemory) {
        flushFromCaches(memory_.packed.bytes());
        handOverTensors();
    }
    void* const output = tensors_.output.bytes().data();
    return stopwatchSeconds([&] {
        for (int call = 0; call < calls; ++call) {
            kernel_->run(inputs_.data(), &output, weights_[nextWeights_], memory_.scratch.bytes().data(),
                         threads_->pool());
            nextWeights_ = nextWeights_ + 1 == weights_.size() ? 0 : nextWeights_ + 1;
        }
    });
}

void OperatorRig::checkSurroundings() const {
    checkFloatingPointMode();
    for (const Buffer* buffer : buffers_) {
        buffer->checkMargins();
    }
}

Deviation OperatorRig::checkResults() {
    checkSurroundings();
    tensors_.checkInputs();
    if (checksumOf(memory_.packed.bytes()) != packedChecksum_) {
        throw Refusal{Status::WrongResult, "The kernel changed the packed constants, which concurrent calls share."};
    }
    return tensors_.checkOutput();
}

} // namespace tw

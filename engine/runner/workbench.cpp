#include "engine/runner/workbench.h"

#include "engine/base/platform/cpu.h"
#include "engine/base/text.h"
#include "engine/runner/notes.h"
#include "engine/runner/without_sleep.h"
#include "resources/export/tw_thread_pool.h"

#include <algorithm>
#include <chrono>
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
    std::vector<const void*> addresses(buffers.size());
    std::ranges::transform(buffers, addresses.begin(), [](const Buffer& buffer) { return buffer.bytes().data(); });
    return addresses;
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

void Workbench::setUp(Tensors& tensors, const KernelThreads& threads, CacheMode cache) {
    tensors_ = &tensors;
    threads_ = &threads;
    cache_ = cache;
    floatingPointMode_ = floatingPointMode();
    inputs_ = addressesOf(tensors.inputs);
    packedCopies_.resize(0, bufferAlignment);
    buffers_ = {&tensors.output, &scratch_, &packed_, &packedCopies_};
    for (const std::vector<Buffer>* group : {&tensors.inputs, &tensors.constants}) {
        for (const Buffer& buffer : *group) {
            buffers_.push_back(&buffer);
        }
    }
}

void Workbench::makeRoomFor(const Kernel& kernel) {
    kernel_ = &kernel;
    largestError_ = 0;
    packed_.resize(kernel.packedBytes, bufferAlignment);
    scratch_.resize(kernel.scratchBytes, bufferAlignment);
    scratch_.fillWithPoison();
    weights_ = {packed_.bytes().data()};
    nextWeights_ = 0;
}

void Workbench::install(const Kernel& kernel) {
    makeRoomFor(kernel);
    packed_.fillWithPoison();
    kernel.pack(addressesOf(tensors_->constants).data(), packed_.bytes().data());
    checkSurroundings();
    tensors_->checkConstants();
    packedChecksum_ = checksumOf(packed_.bytes());
    tensors_->reset(true);
}

void Workbench::reinstall(const Kernel& kernel, std::span<const std::byte> packed) {
    makeRoomFor(kernel);
    std::ranges::copy(packed, packed_.bytes().begin());
    packedChecksum_ = checksumOf(packed_.bytes());
    prepareForTiming();
}

double Workbench::checkFirstCall() {
    const double seconds = timeCalls(1);
    checkResults();
    return seconds;
}

void Workbench::prepareForTiming() {
    if (cache_ == CacheMode::ColdWeights && kernel_->packedBytes > 0) {
        copyWeightsAround();
    }
    tensors_->reset(false);
}

void Workbench::settle() {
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
void Workbench::copyWeightsAround() {
    const std::size_t stride = (kernel_->packedBytes + bufferAlignment - 1) / bufferAlignment * bufferAlignment;
    const std::size_t copies =
        3 * cacheBytes() * std::min<std::size_t>(threads_->count(), usableCores().size()) / stride;
    packedCopies_.resize(copies * stride, bufferAlignment);
    weights_.clear();
    for (std::size_t copy = 0; copy < copies; ++copy) {
        std::byte* place = &packedCopies_.bytes()[copy * stride];
        std::ranges::copy(packed_.bytes(), place);
        weights_.push_back(place);
    }
    weights_.push_back(packed_.bytes().data());
    nextWeights_ = 0;
}

void Workbench::flushArguments() const {
    for (const Buffer& input : std::span(tensors_->inputs).subspan(1)) {
        flushFromCaches(input.bytes());
    }
    flushFromCaches(packed_.bytes());
    flushFromCaches(tensors_->output.bytes());
}

// In a model, the threads have just written the inputs, each its own rows, and are awake. A kernel that divides its
// work in another way pays for fetching those rows from other cores, and for the output that its readers must fetch.
void Workbench::handOverTensors() {
    const tw_threads* pool = threads_->pool();
    if (pool == nullptr) {
        return;
    }
    const auto rewriteShare = [](void* self, int thread) {
        const auto& bench = *static_cast<const Workbench*>(self);
        rewritePart(bench.tensors_->output.bytes(), thread, bench.threads_->count());
        for (const Buffer& input : bench.tensors_->inputs) {
            rewritePart(input.bytes(), thread, bench.threads_->count());
        }
    };
    pool->run(pool->pool, threads_->count(), rewriteShare, this);
}

double Workbench::timeCalls(int calls) {
    return withoutSleep([&] { return callInARow(calls); });
}

double Workbench::callInARow(int calls) {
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
        flushFromCaches(packed_.bytes());
        handOverTensors();
    }
    uncheckedCalls_ = true;
    void* const output = tensors_->output.bytes().data();
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
        kernel_->run(inputs_.data(), &output, weights_[nextWeights_], scratch_.bytes().data(), threads_->pool());
        nextWeights_ = nextWeights_ + 1 == weights_.size() ? 0 : nextWeights_ + 1;
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Workbench::checkAfterTiming() {
    if (uncheckedCalls_) {
        checkResults();
    }
}

void Workbench::checkSurroundings() const {
    if (floatingPointMode() != floatingPointMode_) {
        throw Refusal{Status::WrongResult, "The kernel changed the floating-point mode and did not restore it."};
    }
    for (const Buffer* buffer : buffers_) {
        buffer->checkMargins();
    }
}

void Workbench::checkResults() {
    checkSurroundings();
    tensors_->checkInputs();
    if (checksumOf(packed_.bytes()) != packedChecksum_) {
        throw Refusal{Status::WrongResult, "The kernel changed the packed constants, which concurrent calls share."};
    }
    largestError_ = std::max(largestError_, tensors_->checkOutput());
    uncheckedCalls_ = false;
}

std::optional<Refusal> Workbench::strayAccess(std::uintptr_t address) const {
    for (const Buffer* buffer : buffers_) {
        if (std::optional<Refusal> refusal = buffer->strayAccess(address)) {
            return refusal;
        }
    }
    return std::nullopt;
}

} // namespace tw

#include "engine/runner/own_kernels/own_kernel_rig.h"

#include "engine/base/platform/clock.h"
#include "engine/base/platform/cpu.h"
#include "engine/base/platform/environment.h"
#include "engine/base/platform/faults.h"
#include "engine/base/platform/shared_library.h"
#include "engine/runner/stopwatch.h"
#include "engine/runner/worker_setup.h"
#include "engine/trial/facts.h"

#include <algorithm>
#include <deque>
#include <new>
#include <utility>

namespace tw {

OwnKernelRig::OwnKernelRig(const KernelCall& call, const WorkerSetup& setup, int threads, CacheMode cache,
                           SupervisorLine& line)
    : call_(call), setup_(setup), threads_(threads), cache_(cache), arguments_(call),
      referee_(call, arguments_, line, [this] { callReference(); }),
      memory_(line, call.memoryLimitBytes, arguments_.bytes()) {
    buffers_ = arguments_.buffers();
    std::ranges::for_each(call.libraryFolders, seekLibrariesIn);
}

void OwnKernelRig::callReference() {
    if (!call_.referenceModule) {
        throw Refusal{Status::LoadError, "It could not be built."};
    }
    if (reference_.call == nullptr) {
        prepareToLoad(setup_, *call_.referenceModule);
        reference_ =
            loaded(*call_.referenceModule, call_.referenceFunction.empty() ? call_.entry : call_.referenceFunction);
    }
    Module candidate = std::exchange(current_, reference_);
    memory_.restart();
    callInARow(1);
    memory_.stop();
    current_ = std::move(candidate);
}

OwnKernelRig::Module OwnKernelRig::loaded(const std::filesystem::path& file, const std::string& function) {
    static auto* const libraries = new std::deque<SharedLibrary>;
    memory_.restart();
    const std::uint64_t mode = floatingPointMode();
    const SharedLibrary& library = libraries->emplace_back(file);
    if (floatingPointMode() != mode) {
        throw Refusal{Status::LoadError,
                      "Loading the module changes the floating-point mode, as it would in any program; link it, and "
                      "the libraries that it uses, without -ffast-math or the like."};
    }
    return {file, library.function<void(void* const*)>(std::string(callSymbol)), function};
}

bool OwnKernelRig::redrawInputs() {
    memory_.stop();
    return referee_.useSecondDraw();
}

void OwnKernelRig::restoreInputs() {
    memory_.stop();
    referee_.useFirstDraw();
}

void OwnKernelRig::load(const KernelModule& module) {
    modules_.push_back(loaded(module.file, call_.entry));
    select(static_cast<int>(modules_.size()) - 1);
}

void OwnKernelRig::select(int index) {
    current_ = modules_[index];
    arguments_.reset();
    memory_.restart();
}

double OwnKernelRig::makeCalls(int calls) {
    if (arguments_.hasInout()) {
        return callOneByOne(calls);
    }
    if (cache_ == CacheMode::Flush) {
        arguments_.flushAllButFirst();
    }
    return withoutSleep([&] { return callInARow(calls); });
}

double OwnKernelRig::callInARow(int calls) const {
    const auto call = current_.call;
    void* const* const addresses = arguments_.addresses();
    try {
        return stopwatchSeconds([&] {
            for (int done = 0; done < calls; ++done) {
                call(addresses);
            }
        });
    } catch (const std::bad_alloc&) {
        throw Refusal{Status::OutOfMemory, "The kernel threw std::bad_alloc: it asked for more memory than there is."};
    } catch (const std::exception& error) {
        constexpr std::size_t longest = 200;
        const std::string said = split(error.what(), '\n').front().substr(0, longest);
        throw Refusal{Status::Crash, concat("The kernel threw an exception: \"", said, "\".")}.with(fact::function,
                                                                                                    current_.function);
    } catch (...) {
        throw Refusal{Status::Crash, "The kernel threw an exception."}.with(fact::function, current_.function);
    }
}

// Restoring can take far longer than the kernel. Once it has taken long, the calls so far stand for the rest.
double OwnKernelRig::callOneByOne(int calls) {
    constexpr double longestRestoring = 0.02;
    const double start = awakeSeconds();
    double seconds = 0;
    int done = 0;
    for (; done == 0 || (done < calls && awakeSeconds() - start - seconds < longestRestoring); ++done) {
        seconds += withoutSleep([&] {
            arguments_.restoreInout();
            if (cache_ == CacheMode::Flush && done == 0) {
                arguments_.flushAllButFirst();
            }
            return callInARow(1);
        });
    }
    return seconds / done * calls;
}

Deviation OwnKernelRig::checkResults() {
    memory_.check();
    checkFloatingPointMode();
    return memory_.notCounting([this] { return referee_.judge(); });
}

void OwnKernelRig::rotateCores(int rotation) {
    cores_ = chooseCores(usableCores(), threads_, rotation);
    pinned_ = threads_ == 1 ? pinThread(cores_.front()) : confineThreads(cores_);
}

FaultStack OwnKernelRig::faultStack(std::size_t mostFrames) const {
    FaultStack stack = current_.file.empty() ? FaultStack() : faultStackIn(current_.file, mostFrames);
    std::string& function = stack.function;
    const std::string renamed = concat(call_.entry, renamedSuffix);
    if (const std::size_t at = function.find(renamed); at != std::string::npos) {
        function.replace(at, renamed.size(), call_.entry);
    } else if (function.empty() || function.starts_with("tw_")) {
        function = current_.function; // It may have been inlined into the wrapper's.
    }
    return stack;
}

} // namespace tw

#pragma once

#include "engine/base/error.h"
#include "engine/trial/choices.h"
#include "engine/trial/kernel_call.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/space.h"
#include "engine/workloads/reproduction.h"
#include "engine/workloads/source/scalars.h"

#include <filesystem>
#include <optional>

namespace tw {

/// The user has saved another version of the files, or is in the middle of that.
class FilesEdited : public WorkError {
public:
    FilesEdited() : WorkError("source_changed", "The kernel's files were edited meanwhile; try again.") {}
};

/// What one call of a config cannot avoid.
struct KernelWork {
    double flop = 0;
    double weightBytes = 0;
};

/// One task under one set of conditions, as a run needs it. It describes jobs, and runs none.
class Tunable {
public:
    virtual ~Tunable() = default;

    virtual Space space() const = 0;

    /// With more values at the ends of its knobs. Throws InputError for one that cannot be built.
    virtual Space widenedSpace(const Config& added) const {
        if (!added.empty()) {
            throw InputError("unknown_value", concat("Only your own kernel can be given a new value such as ",
                                                     textOf(Config{added.back()}), "."));
        }
        return space();
    }

    /// What a constraint may name beside the knobs.
    virtual Scalars scalars() const { return {}; }

    /// Makes the edits part of the user's file, and returns that. Throws InputError, and then changes nothing.
    virtual std::filesystem::path save(const SpaceEdits& /*edits*/) const {
        throw InputError("bad_control", "Only your own kernel has a file that this can be saved in.");
    }

    /// Counts the saves of the user's files that have left their meaning alone. A build that overlaps one may have
    /// read half a file. Throws FilesEdited after any other, as buildRequest() and call() do.
    virtual int harmlessSaves() const { return 0; }
    /// For C or C++, set its `kernel`, whose sources export `callSymbol`. The bench adds the build function.
    virtual BuildModule buildRequest(const Config& config, const std::filesystem::path& module) const = 0;
    /// How the runner calls and checks a module. Nothing for an operator, which it knows by its spec.
    /// This and buildRequest() throw WorkError if no result could be trusted.
    virtual std::optional<KernelCall> call() const { return std::nullopt; }

    /// In place of that for a program, but for the limits.
    virtual std::optional<ProgramScoring> scoring() const { return std::nullopt; }

    /// Whether checking needs a module that is not built yet. It goes beside `sibling`, which is any module's path.
    virtual bool lacksReference() const { return false; }
    virtual BuildModule referenceRequest(const std::filesystem::path& /*sibling*/) const { return {}; }
    virtual void takeReference(const BuildModule& /*request*/, const Outcome& /*built*/) {}
    /// False if the reference did not build. The baseline's trial is then worth recording, but no other.
    virtual bool canCheck() const { return true; }

    /// With these the scheduler knows how far a task is from the device's peak, and how long it takes to warm up.
    virtual std::optional<KernelWork> workOf(const Config& /*config*/) const { return std::nullopt; }
    virtual std::int64_t weightCount() const { return 0; }

    /// Nothing if a trial cannot be repeated without Tunewright.
    virtual std::optional<Reproduction> reproduction(const ReproductionRequest& /*request*/) const {
        return std::nullopt;
    }
};

} // namespace tw

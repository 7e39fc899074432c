#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace tw {

/// A logical processor.
struct Core {
    int id = 0;
    /// Equal for hyperthreads of one core.
    int physical = 0;
    bool fast = true;
};

/// Those that the process was allowed when this was first called. Never empty.
const std::vector<Core>& usableCores();

/// A core for each thread: fast before slow, and whole cores before second hyperthreads. Cores repeat only when there
/// are more threads than cores. Another `rotation` gives another choice that is as good, if there is one.
std::vector<Core> chooseCores(const std::vector<Core>& cores, int threads, int rotation = 0);

/// False on macOS.
bool systemPinsThreads();

/// Keeps the calling thread on a core. macOS has no pinning: there it asks for a fast core and returns false.
bool pinThread(const Core& core);

/// Keeps the calling thread, and threads that it starts, on these cores. False where threads inherit no such thing.
bool confineThreads(const std::vector<Core>& cores);

/// How long the calling thread has run, where the system counts that finely enough.
std::optional<double> threadCpuSeconds();

/// The size of a fast core's second-level cache.
std::size_t privateCacheBytes();

struct PowerState {
    bool onBattery = false;
    /// The frequency governor or power-saving mode; empty if unknown.
    std::string mode;
};

PowerState powerState();

} // namespace tw

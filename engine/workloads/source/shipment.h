#pragma once

#include "engine/workloads/library.h"
#include "engine/workloads/source/kernel_file.h"

// Private to this folder: an own kernel's libraries, with what links them into a program and an example.
namespace tw {

struct Shipment {
    /// The entry first.
    std::vector<std::string> functions;
    std::string sharedLibrary;
    /// The modules that the shared library loads.
    std::vector<LibraryFile> parts;
    /// Without it there is no example and no static library.
    std::optional<KernelFile> kernel;
    /// Empty for none.
    std::string staticLibrary;
    /// What a program that holds the static library is linked with, and where that lies.
    std::vector<std::string> staticNeeds;
    std::vector<std::string> staticFolders;
};

/// The task's kernel file, if it can still be read and its entry takes what it took when it was tuned.
std::optional<KernelFile> presentKernel(const WorkloadRecord& workload, const std::string& task);

/// Compiles the shared library's code once more. Where that cannot be done, the library gets a notice instead.
void addStaticLibrary(Library& library, Shipment& shipment, const Run& run, const Config& config,
                      const LibraryRequest& request);

/// Returns the files that a program needs as it runs.
std::vector<std::string> addShipment(Library& library, const Shipment& shipment, const LibraryRequest& request);

/// The first element of the bytes, as a C constant of the argument's type.
std::string constantInC(const Argument& argument, const std::string& bytes);

} // namespace tw

#pragma once

#include "engine/workloads/source/kernel_file.h"
#include "engine/workloads/source/section.h"

#include <nlohmann/json.hpp>

// Private to the kinds that have a kernel file: the steps of reading one, in their order. Each throws InputError.
namespace tw {

/// One for each position of [sizes].
std::vector<ProblemSize> readSizes(const Section& top);

/// Sets the entry, and whether the source is for a GPU.
void readGpuSource(const Section& top, KernelFile& kernel);

/// Whether it is an OpenCL kernel's __local parameter, and so no Argument.
bool isSharedMemory(const Section& argument);
/// With its name and its type alone.
Argument typedArgument(const Section& argument);
bool isScalar(const Section& argument, const ProblemSize& size);
Scalars readScalars(const Section& top, const std::vector<Section>& arguments, const ProblemSize& size);

/// The scalars and the arguments, at the kernel's size.
void readArguments(const Section& top, KernelFile& kernel);

/// Knobs, constraints and the baseline, from the file itself and from its T1 file.
void readSpace(const Section& top, KernelFile& kernel);

nlohmann::json documentOfT1(const std::filesystem::path& file);
/// `needs` is what such a file must have.
[[noreturn]] void refuseAsT1(const std::filesystem::path& file, const std::exception& error, std::string_view needs);

/// A knob that is written as a table, with the position of its baseline.
struct TableKnob {
    Knob knob;
    KnobKind kind = KnobKind::Macro;
    int baseline = 0;
};
/// One, or one for each of its switches.
std::vector<TableKnob> knobsOfTable(const std::string& name, const Section& table);
std::vector<KnobValue> knobValuesOf(const Entry& entry);
std::vector<KnobValue> valuesOfExpression(const std::string& text, const Place& place);

/// For a file with [command], once its knobs are read. It needs none of the other steps.
void readProgram(const Section& top, KernelFile& kernel);

/// For a GPU.
void readLaunch(const Section& top, KernelFile& kernel);

/// Finds the headers, and holds the file's names against what the sources say.
void examineSources(const Section& top, KernelFile& kernel);

} // namespace tw

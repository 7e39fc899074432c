#include "engine/workloads/proposal/gpu_problem.h"

#include "engine/base/qt/toml_edit.h"
#include "engine/base/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace tw::proposal {
namespace {

constexpr auto cudaStandIns = R"(
#define __global__ __attribute__((annotate("kernel")))
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define TW_VECTORS(name, type) struct name##2 { type x, y; }; struct name##3 { type x, y, z; }; struct name##4 { type x, y, z, w; };
TW_VECTORS(float, float) TW_VECTORS(double, double) TW_VECTORS(int, int) TW_VECTORS(uint, unsigned) TW_VECTORS(uchar, unsigned char)
extern const uint3 threadIdx, blockIdx, blockDim, gridDim;
struct __half { unsigned short bits; };
typedef __half half;
typedef __SIZE_TYPE__ size_t;
void __syncthreads();
)";

constexpr auto openClMarks = R"(
#define __kernel __kernel __attribute__((annotate("kernel")))
#define kernel __kernel
)";

bool hasMatch(const QString& code, const std::string& pattern) {
    return code.contains(QRegularExpression(QString::fromStdString(pattern)));
}

std::size_t axesIn(const QString& code) {
    const auto uses = [&](char letter, char digit) {
        return hasMatch(code, concat(R"((threadIdx|blockIdx) \. )", letter, R"(|get_\w+_id \( )", digit));
    };
    return uses('z', '2') ? 3 : uses('y', '1') ? 2 : 1;
}

Macro* macroOfAxis(std::vector<Macro>& macros, const char* kind, std::size_t axis, std::size_t axes) {
    const std::string suffix = concat("_?", "xyz"[axis], "$");
    const auto found = std::ranges::find_if(macros, [&](const Macro& one) {
        return one.kind != Macro::Kind::Switch && isNamed(one.name, kind) &&
               (isNamed(one.name, suffix.c_str()) || (axes == 1 && !isNamed(one.name, "_[yz]$")));
    });
    return found == macros.end() ? nullptr : &*found;
}

std::string blockKnobFor(std::vector<Macro>& macros, std::size_t axis, std::size_t axes) {
    using Sizes = std::vector<std::int64_t>;
    const Sizes usual = axes == 1   ? Sizes{128, 32, 64, 256}
                        : axis == 0 ? Sizes{16, 8, 32, 64}
                        : axes == 2 ? Sizes{16, 1, 2, 4, 8}
                                    : Sizes{2, 1, 4};
    Macro* macro = macroOfAxis(macros, "block|work_group|local_size|threads|(^|_)(wg|ls|bs)(_|$)", axis, axes);
    if (macro == nullptr) {
        return macros.emplace_back(Macro{concat("BLOCK_", "XYZ"[axis]), Macro::Kind::Number, usual}).name;
    }
    // The source's own default stays the baseline.
    macro->values.resize(macro->needed.empty() ? 1 : 0);
    std::ranges::copy_if(usual, std::back_inserter(macro->values),
                         [first = macro->values](std::int64_t one) { return std::ranges::count(first, one) == 0; });
    macro->kind = Macro::Kind::Number;
    return macro->name;
}

bool isCount(const Parameter& parameter) {
    return !parameter.isBuffer && !isFloat(parameter.type) && !parameter.isChoice && parameter.obstacle.empty();
}

/// A scalar's name for each axis, or else the number.
std::vector<std::string> problemAxes(const Function& entry, std::size_t axes, std::int64_t side) {
    constexpr std::array usual = {"^(n|nx|w|size|count|len)$|width|cols|columns|length", "^(m|ny|h)$|height|rows",
                                  "^(nz|d)$|depth"};
    std::vector<Parameter> counts = entry.parameters;
    std::erase_if(counts, [](const Parameter& one) { return !isCount(one); });
    std::vector<std::string> names;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const auto named =
            std::ranges::find_if(counts, [&](const Parameter& one) { return isNamed(one.name, usual.at(axis)); });
        names.push_back(named != counts.end() ? named->name
                        : counts.empty()      ? concat(side)
                                              : counts[std::min(axis, counts.size() - 1)].name);
    }
    return names;
}

std::string roleIn(const QString& code, const Parameter& parameter) {
    const std::string element = concat(R"(\b)", parameter.name, R"( (\[(?:[^\[\]]++|(?1))*+\]) (?:\. \w+ )?)");
    const qsizetype stores = code.count(QRegularExpression(QString::fromStdString(element + "= ")));
    const qsizetype elements = code.count(QRegularExpression(QString::fromStdString(element)));
    // Beside its declarations, as when it is handed to an atomic function.
    const bool escapes =
        hasMatch(code, concat(R"([(,&=] )", parameter.name, R"( (?!\[)|& )", parameter.name, R"( \[)"));
    if (parameter.isConst || (stores == 0 && !escapes && !hasMatch(code, element + R"(([-+*/|&^]=|\+\+))"))) {
        return "input";
    }
    return stores == elements && !escapes ? "output" : "inout";
}

} // namespace

std::string gpuPrelude(GpuApi api) {
    return api == GpuApi::Cuda ? cudaStandIns : openClMarks;
}

bool isGpuKernel(CXCursor function) {
    return std::ranges::any_of(childrenOf(function),
                               [](CXCursor child) { return child.kind == CXCursor_AnnotateAttr; });
}

GpuProblem gpuProblemOf(Function& entry, const Unit& unit, std::vector<Macro>& macros) {
    const QString code =
        QString::fromStdString(join(unit.lines(), " ", [](const TokenLine& line) { return join(line, " "); }));
    const std::size_t axes = axesIn(code);
    const std::int64_t side = std::array<std::int64_t, 3>{1 << 20, 512, 64}.at(axes - 1);
    const std::vector<std::string> problem = problemAxes(entry, axes, side);
    std::vector<std::string> block;
    std::vector<std::string> perBlock;
    for (std::size_t axis = 0; axis < axes; ++axis) {
        block.push_back(blockKnobFor(macros, axis, axes));
        const Macro* tile = macroOfAxis(macros, "tile|per_thread|per_item|coarsen", axis, axes);
        perBlock.push_back(
            concat(block.back(), tile == nullptr || tile->name == block.back() ? "" : " * " + tile->name));
    }

    GpuProblem made;
    made.launch = concat("\n[launch]\nproblem = ", tomlLiteral(problem), "\nblock = ", tomlLiteral(block), "\n",
                         perBlock == block ? "" : concat("per_block = ", tomlLiteral(perBlock), "\n"));
    for (Parameter& parameter : entry.parameters) {
        ProposedArgument& argument = made.problem.arguments.emplace_back();
        const CXType type = typeOf(parameter.cursor);
        const std::string spelling = taken(clang_getTypeSpelling(type));
        if (spelling.find("half") != std::string::npos) {
            argument.type = "f16";
            parameter.obstacle.clear();
        }
        if (!parameter.isBuffer) {
            const bool isSize = isCount(parameter) && (axes > 1 || parameter.name == problem.front());
            argument.value = isSize                                              ? concat(side)
                             : isFloat(parameter.type) || !argument.type.empty() ? "0.5"
                             : parameter.isChoice                                ? "1"
                                                                                 : "8";
            continue;
        }
        const long long width = argument.type.empty() ? static_cast<long long>(bytesOf(parameter.type)) : 2;
        const long long lanes = bytesOfType(elementsOf(type)) / width;
        const bool isLocal = spelling.find("__local") != std::string::npos;
        parameter.isConst |= spelling.find("__constant") != std::string::npos;
        argument.role = isLocal ? "local" : roleIn(code, parameter);
        argument.size =
            tomlLiteral(concat(lanes > 1 ? concat(lanes, " * ") : "", join(isLocal ? block : problem, " * ")));
    }
    return made;
}

} // namespace tw::proposal

#include "engine/workloads/source/gpu/t1_file.h"

#include "engine/base/qt/text_file.h"
#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/reading.h"

#include <QFile>
#include <QRegularExpression>

namespace tw {
namespace {

using T1Json = nlohmann::json;

/// Such as "float4" as "f32" and 4.
std::pair<std::string, std::int64_t> typeInT1(const std::string& name, const Place& place) {
    static const QRegularExpression vector(R"(\A(half|float|double)(2|4|8|16)?\z|\A(u?)int(8|16|32|64)?\z)");
    const QRegularExpressionMatch match = vector.match(QString::fromStdString(name == "bool" ? "uint8" : name));
    if (!match.hasMatch()) {
        place.refuse(
            concat("the type '", name, "' cannot be filled or checked; write a kernel file that gives it as numbers."));
    }
    if (!match.hasCaptured(1)) {
        return {concat(match.captured(3).isEmpty() ? "i" : "u",
                       match.hasCaptured(4) ? match.captured(4).toStdString() : "32"),
                1};
    }
    return {match.captured(1) == "half"    ? "f16"
            : match.captured(1) == "float" ? "f32"
                                           : "f64",
            std::max(1, match.captured(2).toInt())};
}

class T1Reader {
public:
    explicit T1Reader(const std::filesystem::path& file)
        : file_(file), document_(documentOfT1(file)), kernel_(document_.at("KernelSpecification")) {
        for (const T1Json& parameter : document_.at("ConfigurationSpace").at("TuningParameters")) {
            const T1Json& values = parameter.at("Values");
            know(parameter.at("Name"), values.is_string() ? values.get<std::string>() : values.dump());
        }
        if (isKernelTuners()) {
            know("ProblemSize", kernel_["ProblemSize"].dump());
        }
    }

    toml::table table() const {
        const std::string language = kernel_.at("Language");
        if (language != "OpenCL" && language != "CUDA") {
            Place{file_, 0, "Language"}.refuse(concat(language, " cannot be tuned; use OpenCL or CUDA."));
        }
        toml::array flags;
        for (const T1Json& option : kernel_.value("CompilerOptions", T1Json::array())) {
            flags.push_back(option.get<std::string>());
        }
        toml::array arguments;
        for (const T1Json& argument : kernel_.at("Arguments")) {
            arguments.push_back(argumentTable(argument, arguments.size()));
        }
        toml::table top{{"t1", pathText(file_.filename())},
                        {"source", kernel_.at("KernelFile").get<std::string>()},
                        {"language", language == "CUDA" ? "cuda" : "opencl"},
                        {"entry", kernel_.at("KernelName").get<std::string>()}};
        if (isKernelTuners()) {
            flags.push_back("-Dkernel_tuner=1");
        }
        top.insert("flags", std::move(flags));
        top.insert("args", std::move(arguments));
        top.insert("launch", launchTable(language == "CUDA"));
        return top;
    }

private:
    /// Its GlobalSize is not what it launches, and may be wrong.
    bool isKernelTuners() const { return kernel_.contains("ProblemSize"); }

    static std::string expressionIn(const T1Json& value) {
        return value.is_string() ? value.get<std::string>() : value.dump();
    }

    python::Value evaluated(const std::string& text, const std::string& key) const {
        try {
            return python::Expression(text, known_.names).evaluate([this](std::size_t at) -> const auto& {
                return known_.values[at];
            });
        } catch (const python::ExpressionError& error) {
            Place{file_, 0, key}.refuse(concat("in \"", text, "\", ", error.what(), "."));
        }
    }

    /// In a size, a knob stands for the list of its values.
    void know(const std::string& name, const std::string& values) {
        known_.values.push_back(evaluated(values, name));
        known_.names.push_back(name);
    }

    toml::table launchTable(bool isCuda) const {
        const bool countsBlocks = kernel_.value("GlobalSizeType", isCuda ? "CUDA" : "OpenCL") == "CUDA";
        toml::array problem;
        toml::array block;
        toml::array perBlock;
        for (std::size_t axis = 0; const std::string name : {"X", "Y", "Z"}) {
            const std::string threads = expressionIn(kernel_.at("LocalSize").value(name, T1Json(1)));
            block.push_back(threads);
            if (isKernelTuners()) {
                const T1Json sizes = kernel_["ProblemSize"].is_array() ? kernel_["ProblemSize"]
                                                                       : T1Json::array({kernel_["ProblemSize"]});
                const T1Json divisors = kernel_.value("GridDiv" + name, T1Json::array());
                problem.push_back(axis < sizes.size() ? expressionIn(sizes[axis]) : "1");
                perBlock.push_back(divisors.empty() ? threads : join(divisors, " * ", [](const T1Json& one) {
                    return concat("(", expressionIn(one), ")");
                }));
            } else {
                problem.push_back(expressionIn(kernel_.at("GlobalSize").value(name, T1Json(1))));
                perBlock.push_back(countsBlocks ? "1" : threads);
            }
            ++axis;
        }
        toml::table launch;
        launch.insert("problem", std::move(problem));
        launch.insert("block", std::move(block));
        launch.insert("per_block", std::move(perBlock));
        if (isCuda && kernel_.contains("SharedMemory") && kernel_["SharedMemory"] != 0) {
            launch.insert("shared_bytes", expressionIn(kernel_["SharedMemory"]));
        }
        return launch;
    }

    toml::table argumentTable(const T1Json& given, std::size_t position) const {
        const std::string name = given.value("Name", concat("argument", position + 1));
        const auto [type, lanes] = typeInT1(given.at("Type"), Place{file_, 0, name});
        const std::string memory = given.at("MemoryType");
        const std::string value = expressionIn(given.value("FillValue", T1Json(0)));
        toml::table table{{"name", name}, {"type", type}};
        if (memory == "Scalar") {
            toml::array each;
            each.insert(each.begin(), static_cast<std::size_t>(lanes), value);
            lanes == 1 ? table.insert("value", value) : table.insert("value", std::move(each));
            return table;
        }
        const std::string size = concat(lanes, " * (", expressionIn(given.value("Size", T1Json(1))), ")");
        if (memory == "Local") {
            table.insert("role", "local");
            table.insert("size", size);
            return table;
        }
        // A file's outputs start with its values, and some kernels add to them.
        const bool isWritten = given.value("AccessType", "ReadWrite") != "ReadOnly" || given.contains("Output");
        table.insert("role", memory == "Symbol" ? "constant" : isWritten ? "inout" : "input");
        table.insert("size", python::realOf(evaluated(size, name)));
        if (given.value("MemType", "") == "Constant") {
            table.insert("constant", true);
        }
        addFilling(table, given, value, Place{file_, 0, name});
        return table;
    }

    void addFilling(toml::table& table, const T1Json& given, const std::string& value, const Place& place) const {
        const std::string filling = given.value("FillType", "Constant");
        if (filling == "Constant") {
            table.insert("value", value);
        } else if (filling == "Generator") {
            table.insert("values", given.at("DataSource").get<std::string>());
        } else if (filling != "Random") {
            place.refuse(
                concat("the FillType ", filling, " is not read; write a kernel file that gives it as a .npy file."));
        } else if (!isKernelTuners() && given.contains("FillValue")) {
            table.insert("range", toml::array{"0", value});
        }
    }

    std::filesystem::path file_;
    T1Json document_;
    const T1Json& kernel_;
    Scalars known_;
};

} // namespace

bool isT1Kernel(const std::filesystem::path& file) {
    constexpr qint64 mostBytes = 1 << 20;
    try {
        return (file.extension() == ".json" || file.extension() == ".JSON") && QFile(file).size() <= mostBytes &&
               wholeText(file).find("\"KernelSpecification\"") != std::string::npos;
    } catch (const InputError&) {
        return false;
    }
}

toml::table kernelTableOfT1(const std::filesystem::path& file) {
    try {
        return T1Reader(file).table();
    } catch (const T1Json::exception& error) {
        refuseAsT1(file, error, "a KernelSpecification with its file, name, sizes and arguments");
    } catch (const python::ExpressionError& error) {
        Place{file, 0, "Size"}.refuse(concat(error.what(), "."));
    }
}

} // namespace tw

#include "engine/workloads/source/kernel_file.h"

#include "engine/base/error.h"
#include "engine/base/qt/toml_text.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/workloads/source/gpu/t1_file.h"
#include "engine/workloads/source/reading.h"

#include <QFile>
#include <QRegularExpression>
#include <QStringList>

#include <algorithm>
#include <array>

namespace tw {
namespace {

namespace fs = std::filesystem;

std::string contentsOf(const fs::path& file) {
    constexpr qint64 mostBytes = 1 << 20;
    QFile source(file);
    const QByteArray bytes = source.open(QIODevice::ReadOnly) ? source.read(mostBytes + 1) : QByteArray();
    if (source.error() != QFile::NoError) {
        const fs::path misnamed = fs::path(file) += ".txt";
        throw InputError("unreadable_file",
                         QFile(misnamed).exists()
                             ? concat("There is no '", file, "', but there is '", misnamed.filename(),
                                      "'. An editor has added .txt, which Windows and macOS may hide; rename the file.")
                             : concat("'", file, "' cannot be read (", source.errorString().toStdString(),
                                      "); check its path and permissions."));
    }
    if (bytes.size() > mostBytes) {
        Place{file}.refuse("a kernel file may have 1 MB; give long lists as expressions, and data as .npy files.");
    }
    const TomlText decoded = decodeToml(bytes);
    if (decoded.flaw) {
        Place{file, decoded.flaw->line}.refuse(decoded.flaw->cause);
    }
    return QString::fromStdString(decoded.text).replace(QRegularExpression("\r\n?"), "\n").toStdString();
}

toml::table parsed(const fs::path& file, const std::string& text) {
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        const std::size_t line = error.source().begin.line;
        const std::vector<std::string> lines = split(text, '\n');
        const std::string_view written = line >= 1 && line <= lines.size() ? lines[line - 1] : std::string_view();
        const std::string_view key = trimmed(written.substr(0, written.find('=')));
        const bool backslash = written.find('\\') != std::string_view::npos;
        Place{file, line, std::string(isIdentifier(key) ? key : "")}.refuse(
            concat(error.description(), backslash ? "; write paths with / or in single quotes."
                                                  : "; a kernel file is TOML, such as source = \"blur.c\"."));
    }
}

/// In TOML, all that follows [knobs] or [[args]] belongs to that table, which surprises many.
void refuseMisplacedKeys(const Section& top) {
    std::vector<Entry> tables =
        top.find("args") && top.find("args")->node().is_array() ? top.list("args") : std::vector<Entry>();
    for (const char* name : {"knobs", "check", "sizes", "launch", "command"}) {
        if (top.find(name)) {
            tables.push_back(*top.find(name));
        }
    }
    for (const Entry& table : tables) {
        for (const char* key :
             {"source", "entry", "flop", "flags", "include_paths", "libraries", "constraints", "compiler"}) {
            if (const std::optional<Entry> entry = Section(table).find(key)) {
                entry->refuse(concat("'", key, "' belongs at the top of the file; move it above the first [table]."));
            }
        }
    }
}

void readBuild(const Section& top, KernelFile& kernel) {
    top.require("entry", "\"blur\"");
    const Entry source = top.require("source", "\"blur.c\"");
    kernel.source = source.file();
    readGpuSource(top, kernel);
    if (!kernel.gpu && kernel.source.extension() != ".c" && !isCppSource(kernel.source)) {
        source.refuse("name a file of C (.c), C++ (.cpp, .cc or .cxx), OpenCL (.cl) or CUDA (.cu).");
    }
    if (pathText(kernel.source).find_first_of("\"\n") != std::string::npos) {
        source.refuse("C cannot include a file with a quote or a line break in its path; rename it.");
    }
    if (const std::optional<Entry> scope = top.find("namespace")) {
        kernel.scope = scope->text();
        if (!isCppSource(kernel.source) ||
            !QString::fromStdString(kernel.scope).contains(QRegularExpression(R"(\A\w+(::\w+)*\z)"))) {
            scope->refuse("name the namespace of a C++ entry, such as \"nn::kernels\".");
        }
    }
    for (const Entry& flag : top.list("flags")) {
        if (flag.text().find_first_of("\b\t\n\f\r") != std::string::npos) {
            flag.refuse("in double quotes, a backslash starts an escape; write paths with / or in single quotes.");
        }
        kernel.flags.push_back(flag.text());
    }
    kernel.compiler = top.find("compiler") ? top.find("compiler")->text() : "";
    kernel.includePaths = transformed(top.list("include_paths"), &Entry::folder);
    kernel.libraryPaths = transformed(top.list("library_paths"), &Entry::folder);
    std::vector<fs::path> folders = kernel.libraryPaths;
    for (const Entry& library : top.list("libraries")) {
        constexpr std::array suffixes = {".a", ".so", ".dylib", ".lib", ".o", ".obj"};
        const std::string name = library.text();
        const bool isPath = name.find_first_of("/\\\t\n") != std::string::npos ||
                            std::ranges::any_of(suffixes, [&](const char* suffix) { return name.ends_with(suffix); });
        kernel.libraries.push_back(isPath ? pathText(library.file()) : name);
        if (isPath) {
            folders.push_back(library.file().parent_path());
        }
    }
    std::ranges::reverse(folders);
    for (const fs::path& folder : folders) {
        // On Windows, lib usually holds only the import library, and bin beside it the DLL.
        append(kernel.call.libraryFolders, {pathText((folder / "../bin").lexically_normal()), pathText(folder)});
    }
}

void readCheck(const Section& top, KernelFile& kernel) {
    const Scalars& scalars = kernel.scalars;
    KernelCall& call = kernel.call;
    const auto isSingle = [](const Argument& given) { return given.isChecked() && given.type == ElementType::F32; };
    call.rtol = std::ranges::any_of(call.arguments, &Argument::isHalf) ? 1e-2
                : std::ranges::any_of(call.arguments, isSingle)        ? 1e-4
                                                                       : 1e-9;
    if (!top.find("check")) {
        return;
    }
    const Section check(*top.find("check"));
    check.allowOnly({"reference", "reference_source", "rtol", "atol"});
    const auto tolerance = [&](std::string_view key) -> std::optional<double> {
        const std::optional<Entry> entry = check.find(key);
        if (entry && entry->number(scalars) < 0) {
            entry->refuse("give a tolerance of 0 or more.");
        }
        return entry ? std::optional(entry->number(scalars)) : std::nullopt;
    };
    call.rtol = tolerance("rtol").value_or(call.rtol);
    call.atol = tolerance("atol");
    if (const std::optional<Entry> reference = check.find("reference")) {
        call.referenceFunction = reference->identifier() == call.entry ? "" : reference->identifier();
    }
    if (const std::optional<Entry> source = check.find("reference_source")) {
        if (!kernel.gpu || (source->file().extension() != ".c" && !isCppSource(source->file()))) {
            source->refuse("it names the C or C++ file that holds the reference of an OpenCL or a CUDA kernel.");
        }
        if (call.referenceFunction.empty()) {
            source->refuse(
                "name its function too, which must differ from the entry, as in reference = \"blur_reference\".");
        }
        kernel.gpu->referenceSource = source->file();
        call.isReferenceOnHost = true;
    }
}

/// Accents are dropped. Other letters that an id cannot hold become a hash, so that names stay apart.
std::string idFrom(const std::string& name) {
    const QString plain =
        QString::fromStdString(name).normalized(QString::NormalizationForm_KD).remove(QRegularExpression(R"(\p{Mn})"));
    const QStringList words = plain.toLower().split(QRegularExpression("[^a-z0-9_]"), Qt::SkipEmptyParts);
    std::string id = words.join('_').toStdString();
    if (!id.empty() && !plain.contains(QRegularExpression("[^ -~]"))) {
        return id;
    }
    return concat(id.empty() ? "kernel" : id, "_", shortHash(plain.toStdString()).substr(0, 8));
}

/// A file that is parsed once, and can be read at any size.
class KernelReader {
public:
    KernelReader(const fs::path& file, const std::optional<std::string>& text) {
        std::error_code ignored;
        common_.file = fs::weakly_canonical(fs::absolute(file).parent_path(), ignored) / file.filename();
        table_ = !text && isT1Kernel(common_.file) ? kernelTableOfT1(common_.file)
                                                   : parsed(common_.file, text ? *text : contentsOf(common_.file));
        if (top().find("command")) {
            top().allowOnly({"name", "constraints", "t1", "knobs", "command", "check"});
            refuseMisplacedKeys(top());
            common_.name = top().find("name") ? top().find("name")->text() : pathText(common_.file.stem());
            common_.call.entry = programKind;
            return;
        }
        top().allowOnly(
            {"name",          "command",       "source",    "entry",           "flop",        "compiler", "flags",
             "include_paths", "library_paths", "libraries", "memory_limit_mb", "constraints", "t1",       "knobs",
             "sizes",         "args",          "check",     "namespace",       "language",    "launch"});
        refuseMisplacedKeys(top());
        readBuild(top(), common_);
        common_.name = top().find("name") ? top().find("name")->text() : common_.call.entry;
        common_.sizes = readSizes(top());
    }

    /// A single empty one without [sizes].
    std::vector<ProblemSize> sizes() const {
        return common_.sizes.empty() ? std::vector<ProblemSize>(1) : common_.sizes;
    }

    std::string taskAt(const ProblemSize& size) const {
        KernelFile kernel = common_;
        kernel.size = size;
        return kernel.task().id;
    }

    KernelFile at(const ProblemSize& size) {
        KernelFile kernel = common_;
        kernel.size = size;
        if (top().find("command")) {
            readSpace(top(), kernel);
            readProgram(top(), kernel);
            return kernel;
        }
        readArguments(top(), kernel);
        if (const std::optional<Entry> flop = top().find("flop")) {
            kernel.flop = flop->positiveInteger(kernel.scalars);
        }
        if (const std::optional<Entry> limit = top().find("memory_limit_mb")) {
            kernel.call.memoryLimitBytes = std::min(limit->positiveInteger(kernel.scalars), std::int64_t{1} << 30)
                                           << 20;
        }
        readSpace(top(), kernel);
        readCheck(top(), kernel);
        if (kernel.gpu) {
            readLaunch(top(), kernel);
        }
        if (!std::exchange(isExamined_, true)) {
            examineSources(top(), kernel);
            common_.headers = kernel.headers;
            common_.parameters = kernel.parameters;
        }
        return kernel;
    }

private:
    Section top() const { return Section(Entry(table_, common_.file, "")); }

    KernelFile common_;
    toml::table table_;
    bool isExamined_ = false;
};

} // namespace

std::string KernelFile::id() const {
    return idFrom(name);
}

Task KernelFile::task() const {
    const auto part = [](const auto& scalar) { return concat("_", idFrom(scalar.first), scalar.second); };
    return {id() + join(size, "", part),           pathText(file), 1, flop, program ? programKind : kernelKind,
            program ? program->unit : std::nullopt};
}

std::vector<fs::path> KernelFile::sourceFiles() const {
    std::vector<fs::path> files = headers;
    files.insert(files.begin(), source.empty() ? 0 : 1, source);
    return files;
}

bool KernelFile::needsReference() const {
    return std::ranges::any_of(call.arguments, &Argument::needsReference);
}

std::vector<KernelFile> readKernelSizes(const fs::path& file, const std::optional<std::string>& text) {
    KernelReader reader(file, text);
    return transformed(reader.sizes(), [&](const ProblemSize& size) { return reader.at(size); });
}

KernelFile readKernelFile(const fs::path& file, const ProblemSize& size) {
    KernelReader reader(file, {});
    ProblemSize whole = reader.sizes().front();
    for (const auto& scalar : size) {
        const auto known = std::ranges::find(whole, scalar.first, &ProblemSize::value_type::first);
        (known == whole.end() ? whole.emplace_back() : *known) = scalar;
    }
    return reader.at(whole);
}

KernelFile readKernelOfTask(const fs::path& file, const std::string& task) {
    KernelReader reader(file, {});
    for (const ProblemSize& size : reader.sizes()) {
        if (size.empty() || reader.taskAt(size) == task) {
            return reader.at(size);
        }
    }
    Place{file, 0, "sizes"}.refuse(concat("it no longer has the size of the task ", task, "; put that back first."));
}

} // namespace tw

#include "engine/workloads/source/shipment.h"

#include "engine/base/error.h"
#include "engine/base/platform/work_folder.h"
#include "engine/base/qt/template_text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/trial/element_bytes.h"
#include "engine/workers/bench.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/wrapper.h"
#include "templates.h"

#include <algorithm>
#include <map>

namespace tw {
namespace {

std::string linkProperty(const LibraryLayout& layout, Os os) {
    return os == Os::Windows ? concat("IMPORTED_IMPLIB \"${_tw_root}/", layout.importLibrary, '"')
                             : concat("IMPORTED_NO_SONAME ", os == Os::Linux ? "TRUE" : "FALSE");
}

std::string staticTarget(const Shipment& shipment, const std::string& name, const LibraryLayout& layout) {
    return filled(templates::own_kernel_static_cmake_in, {{"NAME", name},
                                                          {"STATIC", layout.staticLibrary},
                                                          {"NEEDS", join(shipment.staticNeeds, " ", cmakeWord)},
                                                          {"FOLDERS", join(shipment.staticFolders, " ", cmakeWord)}});
}

std::string exampleCalling(const KernelCall& call, const std::string& name) {
    Fields fields{{"NAME", name}, {"ENTRY", call.entry}, {"BUFFERS", ""}, {"FILLING", ""}, {"SHOWING", ""}};
    std::vector<std::string> passed;
    for (const Argument& argument : call.arguments) {
        const std::string title = commentText(argument.name);
        if (argument.role == Role::Scalar) {
            passed.push_back(concat(constantInC(argument, argument.low), " /* ", title, " */"));
            continue;
        }
        // A real name could meet a keyword or the entry's.
        const std::string buffer = passed.emplace_back(concat("buffer", passed.size() + 1));
        fields["BUFFERS"] += concat("static _Alignas(64) ", cTypeOf(argument.type), " ", buffer, "[", argument.size,
                                    "]; /* ", title, " */\n");
        if (argument.file) {
            fields["FILLING"] += concat("    /* Fill ", buffer, " with data like that of ",
                                        commentText(pathText(argument.file->filename())), ". */\n");
        } else if (argument.role == Role::Input || argument.role == Role::Inout) {
            fields["FILLING"] += concat("    for (size_t i = 0; i < ", argument.size, "; ++i) ", buffer,
                                        "[i] = ", constantInC(argument, argument.low), ";\n");
        }
        if (argument.isChecked()) {
            fields["SHOWING"] += concat("    printf(\"", buffer, "[0] is %g.\\n\", (double)", buffer, "[0]);\n");
        }
    }
    fields["PASSED"] = join(passed, ", ");
    return filled(templates::own_kernel_example_c_in, fields);
}

void compileStatically(Shipment& shipment, const Run& run, const Config& config, const LibraryRequest& request) {
    const auto refusal = [](const char* reason) { return WorkError("export_failed", reason); };
    if (!shipment.kernel || !request.benchOf) {
        throw refusal("Its kernel file or its source is gone or has changed.");
    }
    const KernelFile& kernel = *shipment.kernel;
    const Target& target = run.conditions.target;
    const WorkFolder folder;
    const SourceBuild module = sourceBuildFor(kernel, kernel.call.entry, config, target, run.conditions.threads,
                                              folder.path() / concat("module", sharedLibrarySuffix(target.os)));
    const BuildFunction function = request.benchOf(run)->buildFunction(BuildInput::Source, target, module.compiler);
    if (!function.command.empty()) {
        throw refusal("It is built by a build function of your own.");
    }
    if (std::ranges::any_of(module.flags,
                            [](const auto& flag) { return flag.starts_with("-flto") || flag == "/GL"; })) {
        throw refusal("Its code is made at link time, and so would differ from program to program.");
    }
    request.onStage("Compiling the static library");
    const BuildStaticKernel build{function, module, shipment.sharedLibrary,
                                  forStaticLibrary(module, kernel.call, request.name)};
    shipment.staticLibrary = buildForExport(build, request, "compile it again").object.code;
    shipment.staticNeeds = staticLinkNeeds(function.compiler, module);
    shipment.staticFolders = transformed(module.libraryPaths, portableText);
}

} // namespace

std::string constantInC(const Argument& argument, const std::string& bytes) {
    static const std::map<std::string, std::string> named{{"inf", "INFINITY"}, {"-inf", "-INFINITY"}, {"nan", "NAN"}};
    const std::string text = elementText(argument.type, bytes, 0);
    return concat("(", cTypeOf(argument.type), ")", named.contains(text) ? named.at(text) : text,
                  argument.type == ElementType::U64 ? "u" : "");
}

std::optional<KernelFile> presentKernel(const WorkloadRecord& workload, const std::string& task) {
    try {
        const std::filesystem::path file = pathFromText(workload.source);
        if (prototypeOf(readKernelFile(file).call) == summaryOf(workload).prototype) {
            return readKernelOfTask(file, task);
        }
    } catch (const InputError&) {
        return std::nullopt; // The study alone is enough for the shared library.
    }
    return std::nullopt;
}

void addStaticLibrary(Library& library, Shipment& shipment, const Run& run, const Config& config,
                      const LibraryRequest& request) {
    try {
        compileStatically(shipment, run, config, request);
    } catch (const Error& error) {
        request.watcher();
        library.notices.emplace_back("The kernel has no static library. ", error.message());
    }
}

std::vector<std::string> addShipment(Library& library, const Shipment& shipment, const LibraryRequest& request) {
    const std::string& name = request.name;
    const Os os = library.target.os;
    const LibraryLayout layout(name, os);
    // The parts come first, so that no moment has an entry without them.
    std::vector<LibraryFile> files = shipment.parts;
    files.push_back({layout.sharedLibrary, shipment.sharedLibrary});
    if (os == Os::MacOs && name != shipment.functions.front()) {
        // Programs look for a library there by the name that it was linked with.
        files.push_back({LibraryLayout(shipment.functions.front(), os).sharedLibrary, shipment.sharedLibrary});
    }
    std::vector<std::string> needed = transformed(files, &LibraryFile::path);
    const auto listed = [](const std::string& path) { return concat("\n    \"${_tw_root}/", path, '"'); };
    const Fields fields{{"NAME", name},
                        {"TARGET", nameOf(library.target)},
                        {"SHARED", layout.sharedLibrary},
                        {"LINKED_AS", linkProperty(layout, os)},
                        {"RUNTIME", join(needed, "", listed)},
                        {"STATIC", shipment.staticLibrary.empty() ? "" : staticTarget(shipment, name, layout)},
                        {"LINKING", concat("target_link_libraries(", name, "_example PRIVATE ", name, "::", name, ")\n",
                                           name, "_copy_runtime(", name, "_example)")}};
    files.push_back({layout.package, filled(templates::own_kernel_cmake_in, fields)});
    if (!shipment.staticLibrary.empty()) {
        files.push_back({layout.staticLibrary, shipment.staticLibrary});
    }
    if (shipment.kernel) {
        files.push_back({layout.exampleFolder + "CMakeLists.txt", filled(templates::example_cmake_in, fields)});
        files.push_back({layout.exampleFolder + "main.c", exampleCalling(shipment.kernel->call, name)});
    }
    if (os == Os::Windows) {
        files.push_back({layout.importLibrary});
        library.build = [=, target = library.target, exports = shipment.functions](const std::filesystem::path& root) {
            buildForExport(
                BuildImportLibrary{target, exports, root / layout.sharedLibrary, root / layout.importLibrary}, request,
                "make the import library");
        };
    }
    library.contents.insert(library.contents.end(), files.begin(), files.end());
    return needed;
}

} // namespace tw

// The build files of a reproduction.
#include "engine/actions/inspect/reproduction.h"
#include "engine/base/qt/template_text.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"

namespace tw {
namespace {

bool isCpp(const ReproducedProgram& program) {
    return isCppSource(pathFromText(program.file));
}

std::string shellLines(const ReproducedProgram& program, const std::string& name) {
    Words words = program.flags;
    for (const std::string& folder : program.includePaths) {
        words.push_back("-I" + folder);
    }
    append(words, {program.file, "driver.o"});
    append(words, program.linked);
    append(words, isCpp(program) ? Words{"-lstdc++", "-lm"} : Words{"-lm"});
    return concat("compile -g ", commandText(words, Os::Linux), " -o ", name, "\n");
}

std::string cmakeLines(const ReproducedProgram& program, const std::string& name) {
    std::string text = concat("\nadd_executable(", name, " ", program.file, " $<TARGET_OBJECTS:driver>)\n");
    if (!program.flags.empty()) {
        // As one text, or CMake would drop a word that occurs twice.
        const std::string flags = cmakeWord("SHELL:" + commandText(program.flags, Os::Linux));
        text += concat("target_compile_options(", name, " PRIVATE ", flags, ")\n");
        text += concat("if(NOT MSVC)\n    target_link_options(", name, " PRIVATE ", flags, ")\nendif()\n");
    }
    for (const std::string& folder : program.includePaths) {
        text += concat("target_include_directories(", name, " PRIVATE ", cmakeWord(folder), ")\n");
    }
    for (const std::string& item : program.linked) {
        if (item.ends_with(".o") || item.ends_with(".obj")) {
            text += concat("target_sources(", name, " PRIVATE ", cmakeWord(item), ")\n");
        } else if (item.starts_with("-L") || item.starts_with("/LIBPATH:")) {
            text += concat("target_link_directories(", name, " PRIVATE ",
                           cmakeWord(item.substr(item[0] == '-' ? 2 : 9)), ")\n");
        } else if (!item.starts_with("-Wl,-rpath")) { // CMake sets that itself.
            text += concat("target_link_libraries(", name, " PRIVATE ", cmakeWord(item), ")\n");
        }
    }
    return concat(text, "target_link_libraries(", name, " PRIVATE $<$<BOOL:${UNIX}>:m>)\n");
}

} // namespace

std::string shellScriptOf(const Reproduction& project) {
    std::string text = "#!/bin/sh\n# Builds the trial and runs it. Set CC to use another compiler.\nset -e\ncd "
                       "\"$(dirname \"$0\")\"\n";
    if (project.compiler.empty()) {
        text += "compile() { ${CC:-cc} \"$@\"; }\n";
    } else {
        text +=
            concat("compile() {\n    if [ -z \"$CC\" ] && [ -x ", commandText({project.compiler.front()}, Os::Linux),
                   " ]; then\n        ", commandText(project.compiler, Os::Linux),
                   " \"$@\"\n    else\n        ${CC:-cc} \"$@\"\n    fi\n}\n");
    }
    text += "compile -g -c driver.c -o driver.o\n" + shellLines(project.candidate, "candidate");
    if (!project.reference.file.empty()) {
        text += shellLines(project.reference, "reference") + "./reference record\n";
    }
    return text + "./candidate\n";
}

std::string cmakeListsOf(const Reproduction& project) {
    const bool hasReference = !project.reference.file.empty();
    return concat("cmake_minimum_required(VERSION 3.15)\nproject(Reproduction LANGUAGES C",
                  isCpp(project.candidate) ? " CXX" : "",
                  ")\n\n# MSVC's checks for debugging rule out the optimisation that the trial had.\n"
                  "string(REPLACE /RTC1 \"\" CMAKE_C_FLAGS_DEBUG \"${CMAKE_C_FLAGS_DEBUG}\")\n"
                  "string(REPLACE /RTC1 \"\" CMAKE_CXX_FLAGS_DEBUG \"${CMAKE_CXX_FLAGS_DEBUG}\")\n\n"
                  "add_library(driver OBJECT driver.c)\n",
                  cmakeLines(project.candidate, "candidate"),
                  hasReference ? cmakeLines(project.reference, "reference") : "", "\nadd_custom_target(run",
                  hasReference ? " COMMAND reference record" : "",
                  " COMMAND candidate WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})\n");
}

} // namespace tw

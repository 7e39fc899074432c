#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/messages/wire.h"

namespace tw {

constexpr Compiler::Dialect lastOf(Compiler::Dialect /*kind*/) {
    return Compiler::Dialect::Msvc;
}
constexpr OutputFormat lastOf(OutputFormat /*kind*/) {
    return OutputFormat::Tar;
}

void fields(auto& wire, Compiler& compiler) {
    wire(compiler.command, compiler.dialect, compiler.version, compiler.triple, compiler.environment);
}

void fields(auto& wire, BuildFunction& function) {
    wire(function.name, function.output, function.command, function.compiler, function.environment, function.identity);
}

void fields(auto& wire, SourceBuild& build) {
    wire(build.sources, build.macros, build.flags, build.includePaths, build.libraryPaths, build.libraries,
         build.exports, build.target, build.module, build.wrapped);
}

void fields(auto& wire, WorkerSetup& setup) {
    wire(setup.environment, setup.libraries, setup.preLoad);
}

} // namespace tw

#pragma once

#include "engine/trial/element.h"

#include <filesystem>
#include <set>

// What it takes to hand a model's file to another runtime, and to look inside it there. All here throws InputError.
namespace tw::graph {

/// Of a type that is computed with, as TensorProto.DataType has it.
int onnxNumberOf(ElementType type);

/// The files beside the model that hold its weights, as it names them.
std::set<std::string> weightFilesOf(const std::filesystem::path& model);

/// The results of the nodes of its main graph.
std::set<std::string> resultNamesOf(const std::filesystem::path& model);

/// Bytes that give a model further outputs when they are added to the end of its file.
std::string furtherOutputs(const std::vector<std::pair<std::string, ElementType>>& outputs);

} // namespace tw::graph

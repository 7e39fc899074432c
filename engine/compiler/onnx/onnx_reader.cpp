#include "engine/compiler/onnx/onnx_reader.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/onnx/onnx_branches.h"
#include "engine/compiler/onnx/onnx_file.h"
#include "engine/compiler/onnx/onnx_functions.h"
#include "engine/trial/messages/bounded_log.h"

#include <algorithm>
#include <fstream>
#include <set>
#include <unordered_map>

namespace tw::graph {
namespace {

constexpr std::int64_t oldestOpset = 7;

bool isStandard(const std::string& domain) {
    return domain.empty() || domain == "ai.onnx";
}

/// Names end up in JSON and on terminals, and protobuf promises nothing about their bytes or their length.
std::string printable(std::string_view name) {
    constexpr std::size_t longest = 1000;
    std::string text(name.substr(0, longest));
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        const bool isC1Control = byte == 0xc2 && (text[at + 1] & 0xe0) == 0x80;
        if (byte < ' ' || byte == 0x7f || isC1Control) {
            text.replace(at, isC1Control ? 2 : 1, "?");
        }
    }
    return validText(text);
}

Tensor valuesOf(const onnx::TensorProto& proto, const TensorType& type) {
    Tensor tensor{type, proto.raw_data()};
    const auto appendAll = [&](const auto& field) {
        for (const auto bits : field) {
            tensor.appendBits(static_cast<std::uint64_t>(bits));
        }
    };
    appendAll(proto.int32_data());
    appendAll(proto.int64_data());
    appendAll(proto.uint64_data());
    if (type.type == ElementType::F32 || type.type == ElementType::F64) {
        for (const float value : proto.float_data()) {
            tensor.appendReal(value);
        }
        for (const double value : proto.double_data()) {
            tensor.appendReal(value);
        }
    }
    return tensor;
}

class Reader {
public:
    explicit Reader(const std::filesystem::path& path) { graph_.path = path; }

    Graph read(const Decisions& decisions) {
        const OnnxFile file = readOnnxFile(graph_.path);
        onnx::ModelProto model;
        if (!model.ParseFromString(file.message) || !model.has_graph()) {
            refuseAsNoModel(graph_.path);
        }
        if (!inlineFunctions(model)) {
            damaged("its functions call each other without end");
        }
        inlineBranches(*model.mutable_graph(), decisions);
        const onnx::GraphProto& proto = model.graph();
        readOpset(model);
        readInitializers(proto, file.weights);
        for (const onnx::ValueInfoProto& input : proto.input()) {
            if (!ids_.contains(input.name())) {
                graph_.inputs.push_back(define(input.name()));
                declare(input);
            }
        }
        readNodes(proto);
        for (const onnx::ValueInfoProto& info : proto.value_info()) {
            declare(info);
        }
        for (const onnx::ValueInfoProto& output : proto.output()) {
            graph_.outputs.push_back(find(output.name(), "its list of outputs"));
            declare(output);
        }
        if (graph_.outputs.empty()) {
            damaged("its graph has no outputs");
        }
        return std::move(graph_);
    }

private:
    [[noreturn]] void damaged(const std::string& how) const {
        throw InputError("bad_model", concat(graph_.path, " is damaged: ", how, "; export or download it again."));
    }

    void readOpset(const onnx::ModelProto& model) {
        if (model.opset_import().empty()) {
            damaged("it names no opset");
        }
        for (const onnx::OperatorSetIdProto& opset : model.opset_import()) {
            if (!isStandard(opset.domain())) {
                continue;
            }
            graph_.opset = opset.version();
            if (graph_.opset < oldestOpset) {
                throw InputError("bad_model",
                                 concat(graph_.path, " uses opset ", graph_.opset, "; convert it to opset ",
                                        oldestOpset, " or later with onnx.version_converter."));
            }
        }
    }

    ValueId define(const std::string& name) {
        const ValueId id = graph_.addValue(printable(name));
        if (!ids_.emplace(name, id).second) {
            damaged(concat("it defines '", printable(name), "' twice"));
        }
        return id;
    }

    ValueId find(const std::string& name, const std::string& user) const {
        const auto found = ids_.find(name);
        if (found == ids_.end()) {
            damaged(concat(user, " refers to '", printable(name), "', which nothing defines"));
        }
        return found->second;
    }

    void declare(const onnx::ValueInfoProto& info) {
        const auto found = ids_.find(info.name());
        if (found == ids_.end() || !info.type().has_tensor_type()) {
            return;
        }
        Value& value = graph_.values[found->second];
        if (value.stored || value.declaredShape) {
            return;
        }
        const auto& tensor = info.type().tensor_type();
        value.type = typeNumbered(tensor.elem_type());
        if (!tensor.has_shape() || tensor.shape().dim_size() > static_cast<int>(maxRank)) {
            return;
        }
        value.declaredShape.emplace();
        for (const auto& dimension : tensor.shape().dim()) {
            // Exporters have several ways to say that a dimension has neither size nor name.
            const std::string& name = dimension.dim_param();
            const bool sized = dimension.has_dim_value() && dimension.dim_value() >= 0;
            const bool named = name != "?" && name != "None" && name != "-1";
            value.declaredShape->push_back({sized ? std::optional<std::int64_t>(dimension.dim_value()) : std::nullopt,
                                            named ? printable(trimmed(name)) : ""});
        }
    }

    FilePlace externalPlace(const onnx::TensorProto& proto, const std::string& name) const {
        FilePlace place;
        for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
            const std::string& text = entry.value();
            if (entry.key() == "location") {
                place.location = printable(text);
            } else if (entry.key() == "offset" || entry.key() == "length") {
                std::int64_t& number = entry.key() == "offset" ? place.offset : place.length;
                number = integerFrom(text).value_or(-1);
                if (number < 0) {
                    damaged(concat("tensor '", name, "' has the ", entry.key(), " '", printable(text), "'"));
                }
            }
        }
        if (!staysInFolder(place.location)) {
            throw InputError("bad_weights",
                             concat("Tensor '", name, "' of ", graph_.path, " is stored in '", place.location,
                                    "', outside the model's folder; save the model with its weights beside it."));
        }
        return place;
    }

    StoredTensor withoutValues(const std::string& name, int type, const Integers& shape) const {
        if (!isSane(shape)) {
            damaged(concat("tensor '", name, "' has the impossible shape ", textOf(shape)));
        }
        const ElementType element = typeNumbered(type);
        return {TensorType{element, shape}, name, {}, element == ElementType::I4 || element == ElementType::U4};
    }

    StoredTensor readTensor(const onnx::TensorProto& proto, const std::string& name,
                            const FilePlace* skipped = nullptr) const {
        StoredTensor tensor = withoutValues(name, proto.data_type(), {proto.dims().begin(), proto.dims().end()});
        if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
            tensor.data = externalPlace(proto, name);
            return tensor;
        }
        if (!tensor.isReadable()) {
            return tensor;
        }
        Tensor values = valuesOf(proto, {tensor.inNibbles ? ElementType::U8 : tensor.type});
        const std::int64_t bytes = skipped != nullptr ? skipped->length : std::ssize(values.bytes);
        if (bytes == tensor.bytes() && skipped != nullptr) {
            tensor.data = *skipped;
        } else if (bytes == tensor.bytes()) {
            tensor.data = std::move(values.bytes);
        } else if (bytes != 0) {
            damaged(concat("tensor '", name, "' has the shape ", textOf(tensor.shape), " but ", bytes, " bytes"));
        }
        return tensor;
    }

    void readInitializers(const onnx::GraphProto& proto, const std::map<int, FilePlace>& skipped) {
        for (int index = 0; index < proto.initializer_size(); ++index) {
            const onnx::TensorProto& tensor = proto.initializer(index);
            const auto place = skipped.find(index);
            // Some converters write a shared weight once for each of its users.
            const ValueId id = ids_.contains(tensor.name()) ? ids_.at(tensor.name()) : define(tensor.name());
            graph_.values[id].store(
                readTensor(tensor, printable(tensor.name()), place == skipped.end() ? nullptr : &place->second));
        }
        for (const onnx::SparseTensorProto& sparse : proto.sparse_initializer()) {
            const onnx::TensorProto& values = sparse.values();
            const ValueId id = define(values.name());
            graph_.values[id].store(withoutValues(printable(values.name()), values.data_type(),
                                                  {sparse.dims().begin(), sparse.dims().end()}));
        }
    }

    std::optional<Attribute> readAttribute(const onnx::AttributeProto& proto, const std::string& owner) const {
        switch (proto.type()) {
        case onnx::AttributeProto::INT:
            return std::int64_t{proto.i()};
        case onnx::AttributeProto::FLOAT:
            return proto.f();
        case onnx::AttributeProto::STRING:
            return printable(proto.s());
        case onnx::AttributeProto::INTS:
            return Integers(proto.ints().begin(), proto.ints().end());
        case onnx::AttributeProto::FLOATS:
            return std::vector<float>(proto.floats().begin(), proto.floats().end());
        case onnx::AttributeProto::STRINGS:
            return transformed(proto.strings(), printable);
        case onnx::AttributeProto::TENSOR:
            return readTensor(proto.t(), owner);
        default:
            return std::nullopt;
        }
    }

    /// Moves a Constant node's value to its output, which is then like an initializer.
    void storeConstant(Node& node) {
        Value& value = graph_.values[node.outputs.front()];
        const auto storeList = [&](ElementType type, bool scalar, const auto& list) {
            value.store({TensorType{type, scalar ? Integers() : Integers{std::ssize(list)}}, node.name,
                         tensorOf({type}, list).bytes});
        };
        if (const auto* stored = node.attribute<StoredTensor>("value")) {
            value.store(*stored);
        } else if (const auto* integer = node.attribute<std::int64_t>("value_int")) {
            storeList(ElementType::I64, true, Integers{*integer});
        } else if (const auto* integers = node.attribute<Integers>("value_ints")) {
            storeList(ElementType::I64, false, *integers);
        } else if (const auto* real = node.attribute<float>("value_float")) {
            storeList(ElementType::F32, true, std::vector{*real});
        } else if (const auto* reals = node.attribute<std::vector<float>>("value_floats")) {
            storeList(ElementType::F32, false, *reals);
        }
        node.attributes.clear();
    }

    Node readNodeWithoutInputs(const onnx::NodeProto& proto) {
        Node node;
        node.fileOp = printable(proto.op_type());
        node.op = isStandard(proto.domain()) ? node.fileOp : concat(printable(proto.domain()), ".", node.fileOp);
        for (const std::string& output : proto.output()) {
            node.outputs.push_back(output.empty() ? none : define(output));
        }
        if (node.outputs.empty() || node.outputs.front() == none) {
            node.outputs.resize(std::max<std::size_t>(node.outputs.size(), 1));
            node.outputs.front() = graph_.addValue(node.fileOp);
        }
        node.name = proto.name().empty() ? graph_.values[node.outputs.front()].name : printable(proto.name());
        for (const onnx::AttributeProto& attribute : proto.attribute()) {
            if (auto value = readAttribute(attribute, node.name)) {
                node.attributes.emplace(attribute.name(), std::move(*value));
            }
        }
        if (node.op == "Constant") {
            storeConstant(node);
        }
        return node;
    }

    void readNodes(const onnx::GraphProto& proto) {
        std::vector<Node> nodes =
            transformed(proto.node(), [&](const auto& node) { return readNodeWithoutInputs(node); });
        for (int index = 0; index < proto.node_size(); ++index) {
            Node& node = nodes[index];
            const std::string user = describe(node);
            for (const std::string& input : proto.node(index).input()) {
                node.inputs.push_back(input.empty() ? none : find(input, user));
            }
            std::set<std::string> names;
            collectSubgraphReads(proto.node(index), names);
            for (const std::string& name : names) {
                const auto found = ids_.find(name);
                if (found != ids_.end() && std::count(node.outputs.begin(), node.outputs.end(), found->second) == 0) {
                    node.captures.push_back(found->second);
                }
            }
        }
        setNodes(graph_, std::move(nodes));
        if (const std::optional<std::string> stuck = sortNodes(graph_)) {
            damaged(*stuck + " depends on a cycle of nodes");
        }
    }

    Graph graph_;
    std::unordered_map<std::string, ValueId> ids_;
};

} // namespace

Tensor readTensorFile(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    onnx::TensorProto proto;
    const bool parsed = file && proto.ParseFromIstream(&file);
    const auto type = typeNumbered(proto.data_type());
    const Integers shape(proto.dims().begin(), proto.dims().end());
    if (parsed && bytesOf(type) != 0 && isSane(shape)) {
        if (Tensor tensor = valuesOf(proto, {type, shape}); std::ssize(tensor) == elementsOf(shape)) {
            return tensor;
        }
    }
    throw InputError("bad_tensor", concat(path, " is neither a .npy file nor a whole ONNX tensor of numbers (.pb); "
                                                "write it with numpy.save or onnx.save_tensor."));
}

Graph readOnnx(const std::filesystem::path& path, const Decisions& decisions) {
    return Reader(path).read(decisions);
}

} // namespace tw::graph

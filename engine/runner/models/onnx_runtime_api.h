#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

// The part of ONNX Runtime's C interface that the runner calls. It is one table of functions, which later versions only
// add to, so each is known by its position there.
namespace tw::ort {

struct Status;
struct Environment;
struct SessionOptions;
struct Session;
struct MemoryInfo;
struct Value;
struct TensorInfo;

/// That of release 1.14.
inline constexpr std::uint32_t apiVersion = 14;

inline constexpr int logFatalOnly = 4;
inline constexpr int optimiseNothing = 0, optimiseAll = 99;
inline constexpr int deviceAllocator = 0, defaultMemory = 0;

using AnyFunction = void (*)();

/// What OrtGetApiBase points to.
struct ApiBase {
    /// Null if the library is older.
    const AnyFunction* (*tableFor)(std::uint32_t version);
    const char* (*release)();
};

template <std::size_t position, typename Signature>
struct Entry {
    static Signature* in(const AnyFunction* table) { return reinterpret_cast<Signature*>(table[position]); }
};

using StartThread = const void*(void* context, void (*work)(void*), void* argument);
using JoinThread = void(const void* thread);

// A null status is a success.
using GetErrorMessage = Entry<2, const char*(const Status*)>;
using CreateEnv = Entry<3, Status*(int logLevel, const char* name, Environment**)>;
using DisableTelemetryEvents = Entry<6, Status*(const Environment*)>;
using CreateSession =
    Entry<7, Status*(const Environment*, const std::filesystem::path::value_type*, const SessionOptions*, Session**)>;
using Run =
    Entry<9, Status*(Session*, const void* options, const char* const* inputNames, const Value* const* inputs,
                     std::size_t inputCount, const char* const* outputNames, std::size_t outputCount, Value** outputs)>;
using CreateSessionOptions = Entry<10, Status*(SessionOptions**)>;
using SetSessionGraphOptimizationLevel = Entry<23, Status*(SessionOptions*, int level)>;
using SetIntraOpNumThreads = Entry<24, Status*(SessionOptions*, int threads)>;
using CreateTensorWithDataAsOrtValue =
    Entry<49, Status*(const MemoryInfo*, void* data, std::size_t bytes, const std::int64_t* shape, std::size_t rank,
                      int type, Value**)>;
using GetTensorMutableData = Entry<51, Status*(Value*, void** data)>;
using GetTensorElementType = Entry<60, Status*(const TensorInfo*, int* type)>;
using GetTensorShapeElementCount = Entry<64, Status*(const TensorInfo*, std::size_t* elements)>;
using GetTensorTypeAndShape = Entry<65, Status*(const Value*, TensorInfo**)>;
using CreateCpuMemoryInfo = Entry<69, Status*(int allocator, int memory, MemoryInfo**)>;
using ReleaseEnv = Entry<92, void(Environment*)>;
using ReleaseStatus = Entry<93, void(Status*)>;
using ReleaseMemoryInfo = Entry<94, void(MemoryInfo*)>;
using ReleaseSession = Entry<95, void(Session*)>;
using ReleaseValue = Entry<96, void(Value*)>;
using ReleaseTensorTypeAndShapeInfo = Entry<99, void(TensorInfo*)>;
using ReleaseSessionOptions = Entry<100, void(SessionOptions*)>;
using AddSessionConfigEntry = Entry<130, Status*(SessionOptions*, const char* key, const char* value)>;
using SetCustomCreateThreadFn = Entry<196, Status*(SessionOptions*, StartThread*)>;
using SetCustomThreadCreationOptions = Entry<197, Status*(SessionOptions*, void* context)>;
using SetCustomJoinThreadFn = Entry<198, Status*(SessionOptions*, JoinThread*)>;

} // namespace tw::ort

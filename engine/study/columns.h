#pragma once

#include "engine/study/records.h"
#include "engine/trial/kernel_object.h"

// How values are written in the study's columns. What cannot be read comes back empty.
namespace tw {

/// Empty for an imported run, whose target is none of ours.
std::string targetColumnOf(const RunConditions& conditions);

std::string checksumColumnOf(const KernelObject& kernel);

/// Appends the text as a JSON string.
void appendQuoted(std::string& json, std::string_view text);

std::string columnOf(const Config& config);
std::string columnOf(const std::vector<SkippedNode>& skipped);
std::string columnOf(const std::vector<double>& values);
std::string columnOf(const std::vector<std::int64_t>& values);
std::string columnOf(const std::vector<std::string>& values);
std::string columnOf(const std::map<std::string, double>& values);
std::string columnOf(const std::map<std::int64_t, std::vector<double>>& values);

void readColumn(const std::string& text, Config& config);
void readColumn(const std::string& text, std::vector<SkippedNode>& skipped);
void readColumn(const std::string& text, std::vector<double>& values);
void readColumn(const std::string& text, std::vector<std::int64_t>& values);
void readColumn(const std::string& text, std::vector<std::string>& values);
void readColumn(const std::string& text, std::map<std::string, double>& values);
void readColumn(const std::string& text, std::map<std::int64_t, std::vector<double>>& values);

/// An empty object in place of JSON that is nested deeper than any of ours. The JSON library recurses when it copies or
/// prints a value, and a study may come from anyone.
std::string shallowJson(std::string text);

double unixTimeNow();

} // namespace tw

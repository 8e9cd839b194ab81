#include "stillwatch/nets/catalogue.h"

#include <array>
#include <cctype>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"
#include "stillwatch/nets/architectures/architectures.h"

namespace stillwatch::nets {
namespace {

constexpr std::array kNetworks{
    BuiltIn{.name = "detr-resnet-50",
            .role = Role::detector,
            .licence = "Apache-2.0",
            .repository = "facebook/detr-resnet-50",
            .revision = "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
            .checksum = "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
            .bytes = 166587896,
            .architecture = detr,
            .stride = 32,
            .usual_size = {640, 384},
            .on_cpu = Precision::int8,
            .by_default = true},
    BuiltIn{.name = "mobilenetv3",
            .role = Role::backbone,
            .licence = "Apache-2.0",
            .repository = "timm/mobilenetv3_large_100.ra_in1k",
            .revision = "96f46a1c52932f27492dff66c72378eb99b443a7",
            .checksum = "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85",
            .bytes = 22058321,
            .architecture = mobilenet_v3,
            .stride = 32,
            .usual_size = {224, 224},
            .on_cpu = Precision::fp32,
            .float_parts = "conv_stem blocks.0 blocks.1",
            .by_default = true},
    BuiltIn{.name = "resnet18",
            .role = Role::backbone,
            .licence = "Apache-2.0",
            .repository = "timm/resnet18.a1_in1k",
            .revision = "491b427b45c94c7fb0e78b5474cc919aff584bbf",
            .checksum = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
            .bytes = 46807446,
            .architecture = resnet,
            .stride = 32,
            .usual_size = {224, 224},
            .on_cpu = Precision::fp32,
            .by_default = true},
    BuiltIn{.name = "resnet50",
            .role = Role::backbone,
            .licence = "Apache-2.0",
            .repository = "timm/resnet50.a1_in1k",
            .revision = "767268603ca0cb0bfe326fa87277f19c419566ef",
            .checksum = "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
            .bytes = 102469840,
            .architecture = resnet,
            .stride = 32,
            .usual_size = {224, 224},
            .on_cpu = Precision::fp32,
            .float_parts = "conv1 layer1",
            .by_default = false},
    BuiltIn{.name = "dinov2",
            .role = Role::backbone,
            .licence = "Apache-2.0",
            .repository = "facebook/dinov2-small",
            .revision = "ed25f3a31f01632728cabb09d1542f84ab7b0056",
            .checksum = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            .bytes = 88249960,
            .architecture = dinov2,
            .stride = 14,
            .usual_size = {224, 224},
            .on_cpu = Precision::int8,
            .by_default = true},
    BuiltIn{.name = "vgg16",
            .role = Role::backbone,
            .licence = "BSD-3-Clause",
            .repository = "timm/vgg16.tv_in1k",
            .revision = "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
            .checksum = "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
            .bytes = 553432986,
            .architecture = vgg16,
            .stride = 32,
            .usual_size = {224, 224},
            .on_cpu = Precision::int8,
            .by_default = false},
};

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kOtherNames{
    {{"detr", "detr-resnet-50"},
     {"mobilenetv3-l", "mobilenetv3"},
     {"mobilenetv3-large", "mobilenetv3"},
     {"dinov2-s", "dinov2"},
     {"dinov2-small", "dinov2"}}};

std::string simplified(std::string_view name) {
  std::string result;
  for (const unsigned char c : name) {
    if (c != '-' && c != '_') result += static_cast<char>(std::tolower(c));
  }
  return result;
}

}  // namespace

std::span<const BuiltIn> built_in_networks() { return kNetworks; }

const BuiltIn* find_built_in(std::string_view name) {
  for (const auto& [other, usual] : kOtherNames) {
    if (simplified(name) == simplified(other)) name = usual;
  }
  for (const BuiltIn& network : kNetworks) {
    if (simplified(name) == simplified(network.name) || name == network.repository) return &network;
  }
  return nullptr;
}

const BuiltIn& built_in_named(std::string_view name) {
  const BuiltIn* network = find_built_in(name);
  if (network == nullptr) {
    throw UsageError("no built-in network is called {}: there are {}, {}", name, built_in_names(Role::detector),
                     built_in_names(Role::backbone));
  }
  return *network;
}

std::string built_in_names(Role role) {
  std::vector<std::string_view> names;
  for (const BuiltIn& network : kNetworks) {
    if (network.role == role) names.push_back(network.name);
  }
  return join(names, ", ");
}

}  // namespace stillwatch::nets

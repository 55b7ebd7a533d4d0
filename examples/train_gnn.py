"""Train a graph network
=====================

Train a small graph network on saved graphs, and compare it with the scores that they hold.

Usage::

    python train_gnn.py GRAPHS MASKS [--epochs N]

Make GRAPHS with: saltree graph IMAGES -o GRAPHS --masks MASKS --model soh
Every third graph is held out for the comparison. This needs PyTorch Geometric.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.loader import DataLoader
from torch_geometric.nn import RGCNConv

import saltree

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("graphs", type=Path)
parser.add_argument("masks")
parser.add_argument("--epochs", type=int, default=20)
args = parser.parse_args()

FEATURES = ["lab", "area", "perimeter", "border", "saliency"]
dataset = saltree.io.load_dataset(args.graphs, FEATURES)
held_out = dataset[::3]
training = dataset[[index for index in range(len(dataset)) if index % 3]]


def squeezed(x):
    """Areas span five orders of magnitude, so the network gets their logarithm."""
    return x.sign() * x.abs().log1p()


class Network(torch.nn.Module):
    """Two layers, each with its own weights for parents, children and neighbors."""

    def __init__(self, examples, width=32):
        super().__init__()
        self.spread, self.center = torch.std_mean(squeezed(examples), dim=0)
        n_types = len(dataset.edge_type_names)
        self.first = RGCNConv(dataset.num_features, width, n_types)
        self.second = RGCNConv(width, width, n_types)
        self.last = torch.nn.Linear(width, 1)

    def forward(self, data):
        x = (squeezed(data.x) - self.center) / self.spread.clamp(min=1e-6)
        for layer in (self.first, self.second):
            x = layer(x, data.edge_index, data.edge_type).relu()
        return self.last(x)[:, 0]


torch.manual_seed(0)
network = Network(torch.cat([data.x for data in training]))
optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
for _ in range(args.epochs):
    for batch in DataLoader(training, batch_size=8, shuffle=True):
        optimizer.zero_grad()
        binary_cross_entropy_with_logits(network(batch), batch.y, batch.y_weight).backward()
        optimizer.step()


def gnn(h):
    """Given saved graphs, compare hands each function the Hierarchy."""
    return saltree.paint(h, network(saltree.io.to_pyg(h, like=dataset)).sigmoid(), "leaves")


with tempfile.TemporaryDirectory() as folder:
    for data in held_out:
        copy = folder / Path(data.path).relative_to(args.graphs)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(data.path, copy)
    methods = {"stored": saltree.render, "gnn": gnn}
    comparison = saltree.compare(folder, args.masks, methods, partial=True, jobs=1)
print(f"Trained on {len(training)} graphs")
print(comparison)

"""Train a graph network
=====================

Train a small graph network on saved graphs, compare it with soh, and use it as a model.

Usage::

    saltree graph IMAGES -o GRAPHS --masks MASKS --model soh
    python train_gnn.py GRAPHS MASKS [--epochs N]
    saltree run PHOTOS -o MAPS --model train_gnn.py:Trained

Every third graph is held out for the comparison. The weights go to gnn.pt in the working folder.
This needs PyTorch Geometric.
"""

import argparse

import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.loader import DataLoader
from torch_geometric.nn import RGCNConv

import saltree

FEATURES = ["lab", "area", "perimeter", "border", "saliency"]
N_COLUMNS = 7  # lab has three
WEIGHTS = "gnn.pt"


class Network(torch.nn.Module):
    """Two layers, each with its own weights for parents, children and neighbors."""

    def __init__(self, width=32):
        super().__init__()
        self.scale = torch.nn.BatchNorm1d(N_COLUMNS, momentum=None)
        self.first = RGCNConv(N_COLUMNS, width, num_relations=3)
        self.second = RGCNConv(width, width, num_relations=3)
        self.last = torch.nn.Linear(width, 1)

    def forward(self, data):
        x = self.scale(data.x.asinh())  # like a logarithm, for areas span five orders of magnitude
        for layer in (self.first, self.second):
            x = layer(x, data.edge_index, data.edge_type).relu()
        return self.last(x)[:, 0]


class Trained(torch.nn.Module):
    """The saved network as a model, which takes a hierarchy and returns it with its saliency."""

    def __init__(self):
        super().__init__()
        self.network = Network().eval()
        self.network.load_state_dict(torch.load(WEIGHTS, weights_only=True))

    def forward(self, h):
        h = saltree.models.soh(h)  # the features, as in the graphs that it was trained on
        chances = self.network(saltree.io.to_pyg(h, FEATURES)).sigmoid()
        saltree.fuse(h, chances, "none", stretch=False)
        return h


def train(graphs, epochs):
    torch.manual_seed(0)
    network = Network()
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(epochs):
        for batch in DataLoader(graphs, batch_size=8, shuffle=True):
            optimizer.zero_grad()
            binary_cross_entropy_with_logits(network(batch), batch.y, batch.y_weight).backward()
            optimizer.step()
    return network


if __name__ == "__main__":  # so that --model can import this file
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("graphs")
    parser.add_argument("masks")
    parser.add_argument("--epochs", type=int, default=20)
    args = parser.parse_args()

    dataset = saltree.io.load_dataset(args.graphs, FEATURES)
    training = dataset[[index for index in range(len(dataset)) if index % 3]]
    torch.save(train(training, args.epochs).state_dict(), WEIGHTS)
    print(f"Trained on {len(training)} graphs, and wrote {WEIGHTS}")

    held_out = [data.path for data in dataset[::3]]
    methods = {"soh": "soh", "gnn": saltree.models.get_model(Trained())}
    comparison = saltree.compare(held_out, args.masks, methods)
    print(comparison)

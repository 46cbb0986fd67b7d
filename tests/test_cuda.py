"""On a GPU, geometry, distributions, VAEs and embeddings do what they do on the CPU."""

import copy

import geoopt
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.distributions import RiemannianNormal
from tests.embedding.training.test_checkpoints import interrupt, resume
from tests.points import KINDS, at_radius, build, random_scale
from tests.vaes import each_head, each_hyperbolic_head, learns, small_vae, tree_data

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
each_dtype = pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
each_kind = pytest.mark.parametrize("kind", [*KINDS, "riemannian"])


def distribution(kind, loc, scale, manifold=None):
    if kind == "riemannian":
        return RiemannianNormal(loc, scale, manifold)
    return build(kind, loc, scale, manifold)


def scales(kind, *shape, dtype=torch.float64):
    return random_scale("isotropic" if kind == "riemannian" else kind, *shape, dtype=dtype)


def assert_agrees(function, *inputs):
    """The results, and the gradients of their sum, are the same on both devices."""
    outcomes = []
    for device in ("cpu", "cuda"):
        moved = [x.detach().to(device).requires_grad_() for x in inputs]
        results = function(*moved)
        assert {result.device.type for result in results} == {device}
        gradients = torch.autograd.grad(sum(result.sum() for result in results), moved)
        outcomes.append([x.detach().cpu() for x in (*results, *gradients)])
    tolerance = 1e-4 if inputs[0].dtype == torch.float32 else 1e-8
    assert_close(*outcomes, rtol=tolerance, atol=tolerance)


@each_dtype
@pytest.mark.parametrize("radius", [0.5, 6.0])
@pytest.mark.parametrize("moved", [False, True], ids=["manifold-on-cpu", "manifold-moved"])
def test_the_geometry(dtype, radius, moved):
    def maps(x, y):
        m = rg.Lorentz(2.0).to(x.device if moved else "cpu")
        u, ball = m.logmap(x, y), m.to_poincare(x)
        moves = m.expmap(x, u / 2), m.transp(x, y, u), m.expmap0(m.logmap0(x))
        return m.dist(x, y), u, *moves, m.egrad2rgrad(x, y), ball, m.from_poincare(ball)

    assert_agrees(maps, *(at_radius(r, 5, 3, k=2.0, dtype=dtype) for r in (radius, 1.0)))


def test_the_frechet_mean():
    points = at_radius(3, 20, 3)
    assert_close(rg.frechet_mean(points.cuda()), rg.frechet_mean(points).cuda())


def test_riemannian_adam_finds_a_point():
    manifold, target = rg.Lorentz(max_radius=8.0).cuda(), at_radius(3, 2).float().cuda()
    x = geoopt.ManifoldParameter(manifold.origin(3))
    optimizer = geoopt.optim.RiemannianAdam([x], lr=0.1)
    for _ in range(150):
        optimizer.zero_grad()
        manifold.dist(x, target).square().backward()
        optimizer.step()
    assert manifold.dist(x, target) < 0.02


@each_kind
@each_dtype
def test_densities(kind, dtype):
    def densities(loc, scale, value):
        q = distribution(kind, loc, scale)
        return q.log_prob(value), q.to_poincare().log_prob(q.manifold.to_poincare(value))

    loc, value = at_radius(6, 5, 3, dtype=dtype), at_radius(2, 4, 5, 3, dtype=dtype)
    assert_agrees(densities, loc, scales(kind, 5, 3, dtype=dtype), value)


@each_kind
def test_samples_with_and_without_autocast(kind):
    loc, scale = at_radius(2, 3, dtype=torch.float32), scales(kind, 3, dtype=torch.float32)
    on_cpu, q = distribution(kind, loc, scale), distribution(kind, loc.cuda(), scale.cuda())
    z, log_prob = q.rsample_and_log_prob((50_000,))
    assert_close(on_cpu.log_prob(z.cpu()), log_prob.cpu(), rtol=0, atol=1e-3)
    expected = on_cpu.log_prob(on_cpu.sample((50_000,))).mean()
    assert log_prob.mean().item() == pytest.approx(expected.item(), abs=0.04)
    assert q.entropy().item() == pytest.approx(-expected.item(), abs=0.1)
    assert q.kl_divergence(q).abs() < 1e-6
    plain = q.log_prob(z)
    with torch.autocast("cuda"):
        assert torch.equal(q.log_prob(z), plain)


@each_head
@pytest.mark.parametrize("bfloat16", [False, True])
def test_a_cuda_graph_trains_as_plain_steps_do(head, bfloat16):
    vae = small_vae("bernoulli", **head).cuda()
    twin, x = copy.deepcopy(vae), (tree_data() + 1) / 2
    for model, cuda_graph in ((vae, False), (twin, True)):
        torch.manual_seed(1)
        assert learns(model, x, 30, bfloat16=bfloat16, cuda_graph=cuda_graph)
    assert_close(twin.state_dict(), vae.state_dict(), rtol=0, atol=1e-3)


@pytest.mark.parametrize("name", ["Adam", "SGD"])
def test_a_cuda_graph_follows_the_settings_that_change_between_epochs(name):
    x, states = tree_data(), []
    for cuda_graph in False, True:
        torch.manual_seed(0)
        vae = small_vae().cuda()
        options = {"capturable": cuda_graph} if name == "Adam" else {"momentum": 0.5}
        optimizer = getattr(torch.optim, name)(vae.parameters(), 0.003, **options)

        def on_epoch(epoch, loss, vae=vae, optimizer=optimizer):
            vae.beta = [20.0, 20.0, 0.1, 0.1][epoch - 1]
            optimizer.param_groups[0]["lr"] = [0.003, 0.0003, 0.0003, 0.0003][epoch - 1]
            optimizer.zero_grad()

        settings = {"optimizer": optimizer, "cuda_graph": cuda_graph, "on_epoch": on_epoch}
        rg.nn.train(vae, x, epochs=4, batch_size=4, **settings)
        states.append(vae.state_dict())
    assert_close(*states, rtol=0, atol=2e-4)


def test_a_cuda_graph_leaves_python_out_of_later_steps():
    vae, calls = small_vae("bernoulli").cuda(), []
    vae.register_forward_hook(lambda *_: calls.append(1))
    rg.nn.train(vae, (tree_data() + 1) / 2, epochs=20, cuda_graph=True)
    assert len(calls) == 5  # the batch that is checked, three to warm up, and the recorded one


@pytest.mark.filterwarnings("ignore")  # the compiler warns of its own internals
@pytest.mark.parametrize(("family", "dim"), [("rown", 10), ("rown", 20), ("full", 10)])
def test_a_whole_vae_of_many_latent_dimensions_compiles(family, dim):
    torch.compiler.reset()
    head = rg.nn.DistributionHead(7, dim, family)
    vae = rg.nn.VAE(torch.nn.Identity(), head, torch.nn.Linear(dim, 7), likelihood_scale=0.3)
    x = tree_data().repeat(4, 1)[:100]
    assert learns(torch.compile(vae.cuda(), fullgraph=True), x, 30, bfloat16=dim == 20)


@each_hyperbolic_head
def test_the_curvature_is_learned_under_float16_autocast(head):
    vae = small_vae(**head, manifold=rg.Lorentz(learnable=True), initial_scale=0.01).cuda()
    x = tree_data().cuda()
    optimizer, scaler = torch.optim.Adam(vae.parameters(), 0.02), torch.amp.GradScaler()
    before = vae.elbo(x, 10).mean()
    for _ in range(30):
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.float16):
            loss = vae(x)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
    assert vae.importance_weighted_bound(x).mean() > vae.elbo(x, 10).mean() > 0.8 * before
    assert abs(vae.head.manifold.k.item() - 1) > 0.01


def test_divergence_stops_a_cuda_graph():
    vae, x = small_vae().cuda(), tree_data().cuda()

    def spoil(epoch, loss):
        if epoch == 8:
            vae.head.linear.bias.data.fill_(torch.nan)

    with pytest.raises(FloatingPointError, match="at step 9"):
        rg.nn.train(vae, x, cuda_graph=True, on_epoch=spoil)
    assert vae(x).isfinite()


@pytest.mark.filterwarnings("ignore")  # the compiler warns of its own internals
@pytest.mark.parametrize("family", ["rown", "riemannian"])
def test_it_trains_compiled_by_inductor(family):
    vae = small_vae(family=family, manifold=rg.Lorentz(learnable=True)).cuda()
    assert learns(torch.compile(vae, fullgraph=True), tree_data())


def test_device_moves_a_vae_and_its_weights_open_on_the_cpu():
    vae, twin = small_vae(), small_vae()
    losses = rg.nn.train(vae, tree_data(), epochs=30, learning_rate=0.02, device="cuda")
    assert losses[-1] < 0.8 * losses[0]
    assert all(parameter.is_cuda for parameter in vae.parameters())
    twin.load_state_dict(vae.state_dict())
    assert_close(twin.state_dict(), vae.state_dict(), check_device=False, rtol=0, atol=0)


@pytest.mark.parametrize("objective", ["ranking", "paper", "links"])
def test_an_embedding_fits_as_well_as_on_the_cpu(dag, family, objective):
    options = {"objective": objective, "epochs": 20, "batch_size": 50, "random_state": 0}
    on_cpu, on_gpu = (
        rg.HierarchyEmbedding(5, family, device=device, **options).fit(dag).evaluate()
        for device in ("cpu", "cuda")
    )
    assert on_gpu.mean_average_precision == pytest.approx(on_cpu.mean_average_precision, abs=0.06)


@pytest.mark.parametrize(("first", "second"), [("cpu", "cuda"), ("cuda", "cpu")])
def test_a_model_opens_and_scores_alike_on_the_other_device(dag, family, tmp_path, first, second):
    model = rg.HierarchyEmbedding(4, family, epochs=4, random_state=0, device=first).fit(dag)
    model.save(tmp_path / "model")
    moved = rg.HierarchyEmbedding.load(tmp_path / "model", device=second)
    assert_close(moved.table_.state_dict(), model.table_.state_dict(), rtol=0, atol=0)
    assert moved.evaluate() == model.evaluate()
    assert moved.extend([("new", "n9")]).evaluate("new").mean_average_precision > 0.5


def test_a_checkpoint_of_the_cpu_goes_on_on_a_gpu(dag, tmp_path):
    options = {"dim": 3, "epochs": 3, "random_state": 0}
    interrupt(rg.HierarchyEmbedding(**options), dag, tmp_path / "state", after=1)
    model = rg.HierarchyEmbedding(device="cuda", **options)
    assert resume(model, dag, tmp_path / "state") == [2, 3]

# The four papers' tables and figures, and their comparison with the published numbers.

PAPER_SETTINGS = {
    "reduced": plan.config["papers"]["reduced"],
    "seed": plan.config["seed"],
    "weka": plan.config["weka"],
}


rule paper_inputs:
    """Download and read a paper's data sets and gene sets, noting those that cannot be had."""
    input:
        lambda wildcards: ancient(paper_files(wildcards)),
    output:
        folder=directory("results/papers/inputs/{paper}"),
    log:
        "logs/papers/inputs_{paper}.log",
    wildcard_constraints:
        paper="|".join(PAPERS),
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(0),
    params:
        datasets=lambda wildcards: PAPERS[wildcards.paper].specs(plan.config, plan.locate),
        contents=lambda wildcards: contents(paper_files(wildcards)),
        gene_sets=lambda wildcards: PAPERS[wildcards.paper].gene_sets(plan.config),
        code=CODE,
    script:
        "../scripts/gather_paper_inputs.py"


rule dqb_study:
    """Thirty runs of leave-one-out take minutes, so each data set is a job."""
    input:
        folder="results/papers/inputs/dqb",
    output:
        study=directory("results/papers/dqb/studies/{name}"),
    log:
        "logs/papers/dqb_{name}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(0, base_mb=2000),
        runtime=minutes(0, base=120),
    params:
        **PAPER_SETTINGS,
        code=CODE,
    script:
        "../scripts/dqb_study.py"


for paper, about in PAPERS.items():

    rule:
        name:
            f"paper_{paper}"
        input:
            folder=f"results/papers/inputs/{paper}",
            studies=expand(rules.dqb_study.output.study, name=list(about.datasets) if paper == "dqb" else []),
            quoted=sorted((WORKFLOW / "resources" / "quoted").glob(f"{paper}_*.tsv")),
        output:
            files=expand("results/papers/{paper}/{file}", paper=paper, file=list(about.files)),
            quantities=f"results/papers/{paper}/quantities.tsv",
        log:
            f"logs/papers/{paper}.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(0, base_mb=4000),
            runtime=minutes(0, base=120),
        params:
            **PAPER_SETTINGS,
            paper=paper,
            code=CODE,
        script:
            "../scripts/paper.py"


rule papers:
    input:
        quantities=expand("results/papers/{paper}/quantities.tsv", paper=PAPERS),
        published=[WORKFLOW / "resources" / "published" / f"{paper}.tsv" for paper in PAPERS],
    output:
        comparison="results/papers/comparison.tsv",
        page="results/papers/comparison.html",
    log:
        "logs/papers/comparison.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(3),
        runtime=minutes(0),
    params:
        reduced=PAPER_SETTINGS["reduced"],
        code=CODE,
    script:
        "../scripts/compare_papers.py"

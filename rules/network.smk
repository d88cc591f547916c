# Networks of genes that predict each other's state.


rule network:
    input:
        data=DATA,
    output:
        edges="results/{dataset}/network/edges.tsv",
        nodes="results/{dataset}/network/nodes.tsv",
        modules="results/{dataset}/network/modules.tsv",
        degrees="results/{dataset}/network/degrees.tsv",
        patterns="results/{dataset}/network/patterns.tsv",
        tests="results/{dataset}/network/tests.tsv",
        summary="results/{dataset}/network/summary.tsv",
        graphml=expand("results/{{dataset}}/network/type{kind}.graphml", kind=[1, 2]),
        notes="results/{dataset}/network/notes.txt",
    log:
        "logs/{dataset}/network.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(2, base_mb=2000),
        runtime=minutes(2),
    params:
        settings=setting("network"),
        seed=setting("seed"),
        code=code("network"),
    script:
        "../scripts/network.py"

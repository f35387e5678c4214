import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('datasets', '0002_ordered_text'),
    ]

    operations = [
        migrations.AlterField(
            model_name='imageobject',
            name='image',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='image_objects', to='datasets.image'),
        ),
        migrations.AddIndex(
            model_name='imageobject',
            index=models.Index(fields=['image', 'object_set'], name='datasets_im_image_i_5085f0_idx'),
        ),
    ]
